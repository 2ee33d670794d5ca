#pragma once

#include <cstdint>
#include <memory>

#include "core/source.h"

namespace hepherd {

/// The input `events: N`: entries with no columns.
std::unique_ptr<Source> open_empty_source(std::uint64_t events);

}  // namespace hepherd
