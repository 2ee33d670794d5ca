#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/buffer.h"
#include "core/column.h"
#include "core/file.h"
#include "core/source.h"

class TBranch;
class TTree;

namespace hepherd {

/// Reads the bytes of one tree's columns straight from their baskets. ROOT only tells it where they
/// are, so it holds no ROOT object and no file position, and is safe to inherit through a fork.
class TreeReader {
 public:
  /// `first_entry` is the number that the tree's first entry has in the whole input.
  TreeReader(File file, TTree& tree, std::uint64_t first_entry);

  const Columns& columns() const { return columns_; }
  /// As `Source::read`. Throws `UnreadableEntries` for a damaged basket.
  Bytes read(ColumnId column, Range range, Offsets offsets);

 private:
  /// A basket's content: the entries' bytes, and often their positions after that.
  struct Unpacked {
    std::optional<std::size_t> basket;
    Buffer bytes;
    std::size_t data_bytes = 0;
    std::size_t key_bytes = 0;
  };
  struct Branch {
    /// The first entry of each basket, then the end of the last.
    std::vector<std::uint64_t> starts;
    std::vector<std::uint64_t> positions;
    std::vector<std::uint32_t> sizes;
    /// Baskets that the tree's header holds.
    std::map<std::size_t, Unpacked> embedded;
    /// The last basket that reached beyond its range.
    Unpacked kept;
  };

  static Branch index(TBranch& branch, std::uint64_t first_entry);
  const Unpacked& unpack(ColumnId column, std::size_t basket, Range range, Unpacked& scratch);
  std::uint64_t position_in(ColumnId column, std::size_t basket, const Unpacked& content,
                            std::uint64_t entry);
  std::uint64_t sum_counts(ColumnId counter, Range range);
  std::size_t basket_at(ColumnId column, std::uint64_t entry) const;
  [[noreturn]] void corrupt(ColumnId column, std::size_t basket, const char* problem) const;

  File file_;
  std::uint64_t file_bytes_;
  std::uint64_t first_entry_;
  Columns columns_;
  std::vector<Branch> branches_;
  Buffer record_;
  Unpacked scratch_;
  Buffer joined_;
};

}  // namespace hepherd
