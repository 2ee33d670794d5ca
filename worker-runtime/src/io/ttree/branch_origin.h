#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "core/column.h"

namespace hepherd {

/// A tree that outputs take branches' headers from.
struct OriginTree {
  std::string file;
  std::string identity;
  std::string path;
  std::string class_name;
  /// The name and checksum of each class that the file describes.
  std::set<std::pair<std::string, std::uint32_t>> classes{};
};

/// What a column holds of its branch's entries.
enum class Content : std::uint8_t {
  values,
  bytes,
  /// With the trailer that `object_links.h` describes.
  linked_bytes,
};

/// A branch that is more than a name, a type and a title. An output gets a copy of its header.
struct BranchOrigin final : Origin {
  /// The first has the branch. The others describe further classes that its entries may hold.
  std::vector<std::shared_ptr<const OriginTree>> trees;
  /// Its index among the tree's branches, then among those of each branch on the way down.
  std::vector<int> position;
  Content content = Content::values;
  /// Whether its baskets say where each entry starts.
  bool has_offsets = false;
  /// For each leaf, the largest count or string length, by which readers size their buffers.
  std::vector<int> maxima;
  std::string form;
  /// The columns of plain numbers that count the arrays inside its bytes.
  std::vector<std::string> plain_counters;

  std::string signature() const override { return form; }
  std::shared_ptr<const Origin> widened(const Origin& later) const override;
};

/// Of a column that a tree's sink was given; null if it has none.
inline const BranchOrigin* branch_origin(const Column& column) {
  return static_cast<const BranchOrigin*>(column.origin.get());
}

/// A hidden counter has no branch: its arrays' entries say their own lengths.
inline bool has_branch(const Column& column) { return !column.is_hidden || column.counter; }

}  // namespace hepherd
