#include "matching.h"

#include <Pythia8Plugins/JetMatching.h>
#include <Pythia8Plugins/PowhegHooks.h>

#include <memory>

namespace hepherd::pythia {

void add_matching(Pythia8::Pythia& pythia) {
  Pythia8::Settings& settings = pythia.settings;
  if (settings.flag("JetMatching:merge")) {
    if (settings.mode("JetMatching:scheme") == 1) {
      pythia.addUserHooksPtr(std::make_shared<Pythia8::JetMatchingMadgraph>());
    } else {
      pythia.addUserHooksPtr(std::make_shared<Pythia8::JetMatchingAlpgen>());
    }
  }
  const bool vetoes_showers = settings.mode("POWHEG:veto") > 0;
  const bool vetoes_interactions = settings.mode("POWHEG:MPIveto") > 0;
  if (!vetoes_showers && !vetoes_interactions) return;
  // The hooks veto what is harder than POWHEG's emission, so the evolution starts at the limit.
  constexpr int kinematic_limit = 2;
  if (vetoes_showers) {
    settings.mode("SpaceShower:pTmaxMatch", kinematic_limit);
    settings.mode("TimeShower:pTmaxMatch", kinematic_limit);
  }
  if (vetoes_interactions) settings.mode("MultipartonInteractions:pTmaxMatch", kinematic_limit);
  pythia.addUserHooksPtr(std::make_shared<Pythia8::PowhegHooks>());
}

}  // namespace hepherd::pythia
