// Has each of the toolchain's physics libraries work out the mass of two back-to-back photons.

#include <Math/Vector4D.h>
#include <Pythia8/Basics.h>
#include <TLorentzVector.h>
#include <hepherd/processor.h>

#include <ROOT/RVec.hxx>
#include <fastjet/PseudoJet.hh>

class Libraries : public hepherd::Processor {
 public:
  explicit Libraries(hepherd::Setup& setup) : masses_(setup.writes<double[]>("masses")) {}

  bool process(hepherd::Event& event) const override {
    using ROOT::RVecD;
    using ROOT::Math::PtEtaPhiMVector;
    const auto e = static_cast<double>(event.entry() + 1);
    event.set(masses_, {(TLorentzVector(e, 0, 0, e) + TLorentzVector(-e, 0, 0, e)).M(),
                        (PtEtaPhiMVector(e, 0, 0, 0) + PtEtaPhiMVector(e, 0, M_PI, 0)).M(),
                        InvariantMass(RVecD{e, e}, RVecD{0, 0}, RVecD{0, M_PI}, RVecD{0, 0}),
                        (fastjet::PseudoJet(e, 0, 0, e) + fastjet::PseudoJet(-e, 0, 0, e)).m(),
                        Pythia8::m(Pythia8::Vec4(e, 0, 0, e), Pythia8::Vec4(-e, 0, 0, e))});
    return true;
  }

 private:
  hepherd::Writes<double[]> masses_;
};

HEPHERD_PROCESSOR(Libraries)
