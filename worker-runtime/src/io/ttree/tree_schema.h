#pragma once

#include <cstdint>
#include <vector>

#include "io/root/input_file.h"
#include "io/ttree/branch_form.h"

namespace hepherd {

/// A tree as columns. A branch of plain numbers is one column. Any other is copied as a hidden
/// column of bytes, and what can be read inside those is a view.
struct TreeSchema {
  struct Branch {
    /// Lasts as long as the file.
    TBranch* branch;
    BranchForm form;
    std::vector<int> position;
    /// As users know it.
    std::string name{};
  };
  /// Where a column's values come from.
  struct Reading {
    enum class What : std::uint8_t {
      nothing,
      plain,
      entry_sizes,
      entry_bytes,
      values,
      counts,
      inner_counts,
      lengths
    };

    What what = What::nothing;
    std::size_t branch = 0;
    std::size_t item = 0;
  };

  /// Each before its own branches.
  std::vector<Branch> branches;
  std::shared_ptr<const OriginTree> tree;
  Columns columns;
  std::vector<Reading> readings;

  std::shared_ptr<BranchOrigin> origin_of(std::size_t index) const;
};

/// `tree` is the one at `path` in `file`.
TreeSchema schema_of(TTree& tree, const InputFile& file, const std::string& path);

/// Where the tree's clusters end, counted from its own first entry.
std::vector<std::uint64_t> cluster_ends_of(TTree& tree);

}  // namespace hepherd
