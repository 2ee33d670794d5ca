#pragma once

#include <cstddef>

#include "core/column.h"

namespace hepherd {

/// Converts `count` values. False if a whole type cannot hold one of them.
using Conversion = bool (*)(const void* from, std::size_t count, void* to);

/// Between two numeric types; null where fractions would be lost.
Conversion conversion(Type from, Type to);

}  // namespace hepherd
