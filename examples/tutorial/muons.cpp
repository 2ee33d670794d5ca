#include <hepherd/processor.h>

#include <Math/Vector4D.h>

#include <cmath>

// A toy detector: it sees central muons, and measures their momentum with some error.
class Muons : public hepherd::Processor {
 public:
  explicit Muons(hepherd::Setup& setup)
      : resolution_(setup.parameter<double>("resolution")),
        min_pt_(setup.parameter<double>("min_pt", 20)),
        id_(setup.reads<int[]>("Particle_pdgId")),
        status_(setup.reads<int[]>("Particle_status")),
        px_(setup.reads<double[]>("Particle_px")),
        py_(setup.reads<double[]>("Particle_py")),
        pz_(setup.reads<double[]>("Particle_pz")),
        pt_(setup.writes<float[]>("Muon_pt", "nMuon")),
        eta_(setup.writes<float[]>("Muon_eta", "nMuon")),
        phi_(setup.writes<float[]>("Muon_phi", "nMuon")),
        charge_(setup.writes<int[]>("Muon_charge", "nMuon")),
        random_(setup.draws()) {}

  bool process(hepherd::Event& event) const override {
    int seen = 0;
    for (std::size_t i = 0; i < event[id_].size(); ++i) {
      if (std::abs(event[id_][i]) != 13 || event[status_][i] != 1) continue;
      const ROOT::Math::PxPyPzMVector muon(event[px_][i], event[py_][i], event[pz_][i], 0.10566);
      const double pt = muon.Pt() * event[random_].normal(1, resolution_);
      if (pt < min_pt_ || std::abs(muon.Eta()) > 2.4) continue;
      event.append(pt_, pt);
      event.append(eta_, muon.Eta());
      event.append(phi_, muon.Phi());
      event.append(charge_, event[id_][i] > 0 ? -1 : 1);
      ++seen;
    }
    return seen >= 2;
  }

 private:
  double resolution_, min_pt_;
  hepherd::Reads<int[]> id_, status_;
  hepherd::Reads<double[]> px_, py_, pz_;
  hepherd::Writes<float[]> pt_, eta_, phi_;
  hepherd::Writes<int[]> charge_;
  hepherd::Draws random_;
};

HEPHERD_PROCESSOR(Muons)
