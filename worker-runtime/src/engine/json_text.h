#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace hepherd {

using Json = nlohmann::ordered_json;

/// JSON text. Bytes that are not UTF-8, as in an old file's titles, become U+FFFD.
std::string to_text(const Json& json, int indent = -1);

}  // namespace hepherd
