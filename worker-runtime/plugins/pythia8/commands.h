#pragma once

#include <Pythia8/Pythia.h>

#include "hepherd/setup.h"
#include "transcript.h"

namespace hepherd::pythia {

/// Gives Pythia the lines of `command_file`, then those of `settings`. Refuses the job for a line
/// that Pythia rejects, or would silently misread.
void read_commands(Setup& setup, Pythia8::Pythia& pythia, Transcript& transcript);

}  // namespace hepherd::pythia
