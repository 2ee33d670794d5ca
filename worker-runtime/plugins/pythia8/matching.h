#pragma once

#include <Pythia8/Pythia.h>

namespace hepherd::pythia {

/// Adds the hooks that the `JetMatching:` and `POWHEG:` settings ask for. Pythia leaves that to a
/// main program, and without them ignores those settings.
void add_matching(Pythia8::Pythia& pythia);

}  // namespace hepherd::pythia
