name: dimuon skim
input:
  files: [] # add your NanoAOD files
steps:
  - filter: nMuon == 2
    name: two muons
  - filter: Muon_charge[0] != Muon_charge[1]
    name: opposite charges
  - define:
      mass: InvariantMass(Muon_pt, Muon_eta, Muon_phi, Muon_mass)
  - histogram:
      name: mass
      value: mass
      bins: [120, 0, 120]
      x_label: dimuon mass (GeV)
streams:
  dimuon:
    keep: [run, luminosityBlock, event, mass, Muon_*]
