#pragma once

#include <cstdint>
#include <vector>

#include "core/buffer.h"
#include "io/root/input_file.h"
#include "io/ttree/branch_origin.h"

namespace hepherd {

/// Has ROOT read an entry, with the file's own description of its classes, and notes where it meets
/// pointers. This is slow, and only for the entries that `find_links` cannot be sure of.
class LinkTracer {
 public:
  explicit LinkTracer(const OriginTree& tree);

  /// `entry` counts from the tree's first, and has `bytes` at `position` in its basket.
  void add_links(const std::vector<int>& branch_position, std::uint64_t entry, Bytes bytes,
                 std::uint64_t position, std::vector<std::uint32_t>& links);

 private:
  InputFile file_;
  TTree& tree_;
};

}  // namespace hepherd
