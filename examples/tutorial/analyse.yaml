input:
  files: [generated/events.root]
steps:
  - {processor: muons.cpp, parameters: {resolution: 0.02}}
  - processor: pairs.py
  - histogram: {name: mass, value: mass, bins: [15, 76, 106]}
streams:
  pairs:
    keep: [mass, "Muon_*"]
