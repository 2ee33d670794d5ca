#include "internals.h"

#include <array>

static_assert(PYTHIA_VERSION_INTEGER == 8312,
              "Check this file against the new Pythia's source, and run the tests of event order.");

namespace hepherd::pythia {
namespace {

auto beams_of(Pythia8::Pythia& pythia) {
  Pythia8::BeamSetup& all = pythia.beamSetup;
  return std::array{&all.beamA,    &all.beamB,    &all.beamPomA, &all.beamPomB,
                    &all.beamGamA, &all.beamGamB, &all.beamVMDA, &all.beamVMDB};
}

}  // namespace

Trials trials(const Pythia8::Pythia& pythia) {
  Trials sums;
  for (const Pythia8::ProcessContainer* process : pythia.processLevel.containerPtrs) {
    if (process->sigmaMx == 0) continue;
    sums.tried += static_cast<double>(process->nTry);
    sums.selected += static_cast<double>(process->nSel);
    sums.expected_weight += (process->sigmaSum + process->sigmaTemp) / process->sigmaMx;
    sums.ceiling_millibarns += process->sigmaMx;
  }
  return sums;
}

std::size_t count_processes(const Pythia8::Pythia& pythia) {
  return pythia.processLevel.containerPtrs.size();
}

InitialState::InitialState(Pythia8::Pythia& pythia)
    : info_(pythia.info),
      flavours_(pythia.hadronLevel.flavSel),
      strings_(pythia.hadronLevel.stringFrag) {
  for (const Pythia8::BeamParticle* beam : beams_of(pythia)) beams_.push_back(*beam);
}

void InitialState::restore(Pythia8::Pythia& pythia) const {
  pythia.processLevel.resetStatistics();

  // A photon stays what it was in the last event: resolved or not, and which vector meson.
  const auto beams = beams_of(pythia);
  for (std::size_t beam = 0; beam < beams.size(); ++beam) *beams[beam] = beams_[beam];
  pythia.beamSetup.beamGamA.setValenceContent(0);  // which its PDF holds too
  pythia.beamSetup.beamGamB.setValenceContent(0);
  Pythia8::Info& info = pythia.infoPrivate;
  info.setVMDstateA(info_.isVMDstateA(), info_.idVMDA(), info_.mVMDA(), info_.scaleVMDA());
  info.setVMDstateB(info_.isVMDstateB(), info_.idVMDB(), info_.mVMDB(), info_.scaleVMDB());

  // These keep their interpolated tables while a system's mass is within 1% of the last one's.
  Pythia8::PartonLevel& partons = pythia.partonLevel;
  for (auto* interactions : {&partons.multiMB, &partons.multiSDA, &partons.multiSDB,
                             &partons.multiCD, &partons.multiGmGm}) {
    interactions->iPDFAsave = -1;
  }

  // The thermal model and close packing start a string from what was left of the last one.
  pythia.hadronLevel.flavSel = flavours_;
  pythia.hadronLevel.stringFrag = strings_;

  // In rescattering, a hadron's slope is remembered though it also depends on the other hadron.
  pythia.hadronLevel.lowEnergyProcess.id1sv = pythia.hadronLevel.lowEnergyProcess.id2sv = 0;
}

}  // namespace hepherd::pythia
