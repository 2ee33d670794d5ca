#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace hepherd {

/// The answer of `hepherd inspect` for a ROOT file.
nlohmann::ordered_json inspect_root_file(const std::string& path);

}  // namespace hepherd
