input:
  files: [generated/events.root]
steps:
  - {processor: muons.cpp, parameters: {resolution: 0.02}}
streams:
  muons:
    keep: ["Muon_*"]
