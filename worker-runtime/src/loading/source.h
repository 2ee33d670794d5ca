#pragma once

#include <filesystem>

#include "loading/load_processor.h"

namespace hepherd::loading {

/// Loads a C++ file, which is compiled unless the cache has it. Each call gives code with globals
/// of its own. Throws an `Error`.
ProcessorCode load_source(const std::filesystem::path& source);

}  // namespace hepherd::loading
