#pragma once

#include <Pythia8/Settings.h>

#include "hepherd/setup.h"

namespace hepherd::pythia {

/// Refuses the settings under which a job could not keep its guarantees, warns of those that do not
/// do what they do in standalone Pythia, and makes the paths of files absolute.
void review(Setup& setup, Pythia8::Settings& settings);

}  // namespace hepherd::pythia
