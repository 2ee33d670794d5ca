#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "io/root/table.h"

namespace hepherd {

nlohmann::ordered_json inspect_root_file(const std::string& path, OpenTable open_table);

}  // namespace hepherd
