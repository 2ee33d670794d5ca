#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/job.h"
#include "core/source.h"
#include "io/root/tree_reader.h"

namespace hepherd {

/// Reads the trees of all input files as one, with one file open at a time.
class ChainReader final : public Reader {
 public:
  /// The references must outlive it. `file` holds `entries`, or is null.
  ChainReader(const Input& input, const Survey& survey, const Columns& columns,
              std::unique_ptr<TreeReader> file, Range entries);

  Bytes read(ColumnId column, Range range, Offsets offsets) override;

 private:
  void open(const Segment& segment);
  void match_columns();
  Bytes stand_in_for(const Column& column, std::size_t units);

  const Input& input_;
  const Survey& survey_;
  const Columns& columns_;
  std::unique_ptr<TreeReader> reader_;
  Range open_entries_;
  /// Where the open file has each column.
  std::vector<std::optional<ColumnId>> file_columns_;
  Buffer filled_;
};

}  // namespace hepherd
