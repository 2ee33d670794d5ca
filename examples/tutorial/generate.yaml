input:
  pythia8:
    events: 2000
    settings:
      - Beams:eCM = 13600
      - WeakSingleBoson:ffbar2gmZ = on
      - PhaseSpace:mHatMin = 60
      - 23:onMode = off
      - 23:onIfAny = 13
      - PartonLevel:MPI = off # the muons need neither,
      - HadronLevel:all = off # and they take most of the time
streams:
  events:
    keep: ["Particle_*"]
