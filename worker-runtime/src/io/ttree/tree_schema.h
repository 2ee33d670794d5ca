#pragma once

#include <cstdint>
#include <vector>

#include "core/column.h"

class TTree;

namespace hepherd {

/// One column for each top-level branch, in the tree's order.
Columns columns_of(TTree& tree);

/// Where the tree's clusters end, counted from its own first entry.
std::vector<std::uint64_t> cluster_ends_of(TTree& tree);

}  // namespace hepherd
