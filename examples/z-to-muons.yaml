# Needs no data file: Pythia generates Z -> mu mu at the LHC.
name: Z to muons
input:
  pythia8:
    events: 4000
    settings:
      - Beams:eCM = 13600
      - WeakSingleBoson:ffbar2gmZ = on
      - PhaseSpace:mHatMin = 60
      - 23:onMode = off
      - 23:onIfAny = 13
steps:
  - define:
      _pt: hypot(Particle_px, Particle_py)
  - define:
      _eta: asinh(Particle_pz / _pt)
  - define:
      _muon: Particle_status == 1 && abs(Particle_pdgId) == 13 && _pt > 20 && abs(_eta) < 2.4
  - filter: Sum(_muon) == 2 && Sum(Particle_charge[_muon]) == 0
    name: two opposite muons
  - define:
      Muon_pt: _pt[_muon]
      Muon_eta: _eta[_muon]
      Muon_phi: atan2(Particle_py[_muon], Particle_px[_muon])
  - define:
      mass: InvariantMass(Muon_pt, Muon_eta, Muon_phi, Particle_mass[_muon])
  - histogram:
      name: mass
      value: mass
      weight: weight
      bins: [60, 60, 120]
      title: Dimuon mass
      x_label: mass (GeV)
streams:
  muons:
    keep: [weight, mass, "Muon_*"]
  hard:  # whole events with a hard muon
    filter: Max(Muon_pt) > 60
