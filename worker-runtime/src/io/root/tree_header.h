#pragma once

#include <cstdint>
#include <span>

#include "core/buffer.h"
#include "core/file.h"
#include "io/root/tree_sink.h"

namespace hepherd {

/// A complete ROOT file with nothing in it.
Buffer make_empty_file(const TreeLayout& layout);

/// `file` is an empty ROOT file followed by baskets, which `records` list cluster by cluster.
/// Adds the tree that owns them, and closes the file.
void write_tree_header(const File& file, const TreeLayout& layout,
                       std::span<const BasketRecord> records);

}  // namespace hepherd
