# Weights a NanoAOD's events by their tight electrons' scale factors.
# Put these beside this file, or change the two paths:
#   nano.root               any simulated CMS NanoAOD
#   testSF2d.corr.json.gz   tests/samples/ of https://github.com/scikit-hep/coffea
name: scale-factors
input:
  files: [nano.root]
steps:
  - processor: electron_sf.py
    name: a tight electron
    parameters:
      corrections: testSF2d.corr.json.gz
      correction: scalefactors_Tight_Electron
      min_pt: 20
streams:
  electrons:
    keep: [run, luminosityBlock, event, sf_weight, "Electron_*"]
