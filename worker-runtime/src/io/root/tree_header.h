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
/// Adds the tree that owns them, the side objects and the provenance, and closes the file.
/// Returns warnings.
std::vector<std::string> complete_file(const File& file, const TreeLayout& layout,
                                       std::span<const BasketRecord> records, bool is_first,
                                       const std::string& provenance);

/// The size of a complete file with no events, side objects' content or provenance.
std::uint64_t bare_file_bytes(const TreeLayout& layout);

}  // namespace hepherd
