#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/buffer.h"
#include "core/column.h"
#include "io/root/table.h"

class TBranch;
class TTree;

namespace hepherd {

/// Reads the bytes of one tree's columns straight from their baskets. ROOT only tells it where they
/// are, so it holds no ROOT object and no file position, and is safe to inherit through a fork.
class TreeReader final : public Table {
 public:
  /// `first_entry` is the number that the tree's first entry has in the whole input.
  TreeReader(std::shared_ptr<InputBytes> file, TTree& tree, std::uint64_t first_entry);

  const Facts& facts() const override { return facts_; }
  Bytes read(ColumnId column, Range range, Offsets offsets) override;
  void locate(ColumnId column, Range range, std::vector<ByteSpan>& spans) const override;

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

  std::shared_ptr<InputBytes> file_;
  std::uint64_t file_bytes_;
  std::uint64_t first_entry_;
  Facts facts_;
  const Columns& columns_ = facts_.columns;
  std::vector<Branch> branches_;
  Buffer record_;
  Unpacked scratch_;
  Buffer joined_;
};

std::unique_ptr<Table> open_tree(const InputFile& file, const std::string& path,
                                 std::uint64_t first_entry);

}  // namespace hepherd
