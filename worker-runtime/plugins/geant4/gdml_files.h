#pragma once

#include <optional>
#include <string>

#include "hepherd/setup.h"

// The XML under a geometry. Geant4 reads on past its errors, and knows no lines.
namespace hepherd::geant4 {

/// Declares every file that `path` includes. Throws, naming file and line, if one is not
/// well-formed GDML or would come from the network.
void check_gdml_files(Setup& setup, const std::string& path);

/// "file:line" of the first element that has the name or value which Geant4's `message` is about.
std::optional<std::string> locate_in_gdml(Setup& setup, const std::string& path,
                                          const std::string& message);

}  // namespace hepherd::geant4
