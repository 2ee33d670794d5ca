#pragma once

#include <Pythia8/Settings.h>

#include <string>

#include "hepherd/setup.h"

namespace hepherd::pythia {

/// Whether the value of a setting for a file names one.
inline bool is_path(const std::string& value) {
  return !value.empty() && value != "void" && value != "none";
}

/// Refuses the settings under which a job could not keep its guarantees, warns of those that do not
/// do what they do in standalone Pythia, and makes the paths of files absolute.
void review(Setup& setup, Pythia8::Settings& settings, bool showers_lhe);

}  // namespace hepherd::pythia
