#pragma once

#include <span>

#include "io/ttree/tree_sink.h"

class TFile;

namespace hepherd {

/// Writes the tree that owns the baskets which `records` list, cluster by cluster.
void write_tree(TFile& root, const OutputLayout& layout, std::span<const BasketRecord> records);

}  // namespace hepherd
