# Needs no data file: draws muon pairs from a Z peak over a falling background.
name: toy dimuon
input:
  events: 2e7
steps:
  - define:
      _true_mass: |
        if (rng_.uniform() < 0.4) return 40 - 35 * log(rng_.uniform());
        return 91.19 + 1.25 * tan(M_PI * (rng_.uniform() - 0.5));
      Muon_eta: "RVecF{float(rng_.normal(0, 1.3)), float(rng_.normal(0, 1.3))}"
      Muon_phi: |
        const float phi = rng_.uniform(-M_PI, 0);
        return RVecF{phi, phi + float(M_PI)};
  - {filter: "All(abs(Muon_eta) < 2.4)", name: in acceptance}
  - define:
      Muon_pt: |
        const double pt = _true_mass / (2 * cosh((Muon_eta[0] - Muon_eta[1]) / 2));
        return RVecF{float(pt * rng_.normal(1, 0.02)), float(pt * rng_.normal(1, 0.02))};
  - {filter: "All(Muon_pt > 20)", name: two hard muons}
  - define:
      mass: "InvariantMass(Muon_pt, Muon_eta, Muon_phi, RVecF{0.1057, 0.1057})"
  - histogram:
      {name: mass, value: mass, bins: [160, 40, 200], title: Dimuon mass, x_label: mass (GeV)}
streams:
  peak:
    filter: abs(mass - 91.19) < 10
    keep: [mass]
    compression: zstd:1
  high_mass:
    filter: mass > 200
