#include "io/root/chain_reader.h"

#include <fcntl.h>

#include <map>

#include "core/stand_in.h"
#include "io/root/input_file.h"

namespace hepherd {

ChainReader::ChainReader(const Input& input, const Survey& survey, const Columns& columns,
                         std::unique_ptr<TreeReader> file, Range entries)
    : input_(input),
      survey_(survey),
      columns_(columns),
      reader_(std::move(file)),
      open_entries_(reader_ ? entries : Range{}) {
  if (reader_) match_columns();
}

Bytes ChainReader::read(ColumnId column, Range range, Offsets offsets) {
  if (!open_entries_.contains(range.begin)) open(segment_at(survey_.segments, range.begin));
  if (const auto in_file = file_columns_[column]) return reader_->read(*in_file, range, offsets);
  return stand_in_for(columns_[column], offsets.empty() ? range.size() : offsets.back());
}

void ChainReader::open(const Segment& segment) {
  File file(segment.path, O_RDONLY);
  const InputFile input(file, input_.place);
  input.check_is(segment.identity);
  reader_ = std::make_unique<TreeReader>(std::move(file), input.tree(survey_.tree_path),
                                         segment.entries.begin);
  open_entries_ = segment.entries;
  match_columns();
}

void ChainReader::match_columns() {
  std::map<std::string, std::optional<ColumnId>> ids;
  const Columns& in_file = reader_->columns();
  for (ColumnId id = 0; id < in_file.size(); ++id) ids[in_file[id].name] = id;
  file_columns_.clear();
  for (const Column& column : columns_) file_columns_.push_back(ids[column.name]);
}

Bytes ChainReader::stand_in_for(const Column& column, std::size_t units) {
  const auto value = stored_value(*find_stand_in(input_, column.name), column);
  if (!value) throw std::logic_error("a stand-in was not checked");
  filled_.resize(units * column.unit_bytes());
  for (std::size_t at = 0; at < filled_.size(); at += value->size()) {
    std::ranges::copy(*value, filled_.data() + at);
  }
  return filled_.bytes();
}

}  // namespace hepherd
