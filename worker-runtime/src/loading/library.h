#pragma once

#include <filesystem>
#include <string>

#include "hepherd/processor.h"

namespace hepherd::loading {

using Make = Lifecycle* (*)(Setup * setup);

/// Loads a processor's library for good, and checks that it fits this runtime. Its symbols stay
/// its own. An `Error` calls it by `name`.
Make open_library(const std::filesystem::path& library, const std::string& name);

}  // namespace hepherd::loading
