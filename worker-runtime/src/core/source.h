#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/buffer.h"
#include "core/column.h"
#include "core/error.h"
#include "core/range.h"

namespace hepherd {

/// One input file, or all of an input that has no files. A range never spans two.
struct Segment {
  std::string path{};
  /// Differs when the content does.
  std::string identity{};
  /// Numbered in the whole input.
  Range entries{};
  /// The entries at which cutting costs no second decompression; empty if that is so everywhere.
  std::vector<std::uint64_t> cluster_ends{};
  /// Uncompressed, over the columns that the job uses.
  double bytes_per_entry = 0;
};

/// The segment that holds `entry`, which one must.
inline const Segment& segment_at(const std::vector<Segment>& segments, std::uint64_t entry) {
  return *std::ranges::upper_bound(segments, entry, {},
                                   [](const Segment& segment) { return segment.entries.end; });
}

/// Damage in an input file, which costs these entries and no others.
class UnreadableEntries : public Error {
 public:
  UnreadableEntries(Range lost, const std::string& message)
      : Error("corrupt_input", message), entries(lost) {}
  Range entries;
};

/// For each entry of a range and then for its end, how many units of an array come before.
using Offsets = std::span<const std::uint32_t>;

/// An input. It is opened in the template and read in workers.
class Source {
 public:
  virtual ~Source() = default;

  virtual const Columns& columns() const = 0;
  /// The path that outputs give their tree, and its title.
  virtual std::string tree_path() const { return "Events"; }
  virtual std::string tree_title() const { return {}; }

  /// Says which columns the job uses. Refuses the job unless every segment can give them.
  virtual std::vector<Segment> require(const std::vector<ColumnId>& used) = 0;

  /// The column's bytes for a range, in its `byte_order`; they last until the next call.
  /// For a counted array, `offsets` come from its counter, and the bytes are checked against them.
  virtual Bytes read(ColumnId column, Range range, Offsets offsets) = 0;
};

}  // namespace hepherd
