#include "io/root/tree_source.h"

#include <TBranch.h>
#include <TFile.h>
#include <TTree.h>
#include <fcntl.h>

#include <algorithm>
#include <format>
#include <map>

#include "core/error.h"
#include "io/root/input_file.h"
#include "io/root/schema_union.h"
#include "io/root/tree_reader.h"
#include "io/root/tree_schema.h"

namespace hepherd {
namespace {

/// Stays the same when a file is copied or moved, and changes when it is written.
std::string identity_of(const InputFile& file) {
  return std::format("{}:{}", file.root().GetUUID().AsString(), file.root().GetEND());
}

class TreeSource final : public Source {
 public:
  explicit TreeSource(const Input& input) : tree_path_(input.tree) {
    for (const std::string& path : input.files) {
      if (input.max_events && entries_ > 0 && entries_ >= *input.max_events) break;
      survey(path);
    }
  }

  const Columns& columns() const override { return schema_.columns(); }
  std::string tree_path() const override { return tree_path_.value_or("Events"); }
  std::string tree_title() const override { return tree_title_; }

  std::vector<Segment> require(const std::vector<ColumnId>& used) override {
    schema_.check(used);
    double used_bytes = 0;
    for (const ColumnId id : used) used_bytes += column_bytes_[columns()[id].name];
    for (Segment& segment : segments_) segment.bytes_per_entry *= used_bytes / (all_bytes_ + 1);
    if (reader_) match_columns(*reader_);
    return segments_;
  }

  Bytes read(ColumnId column, Range range, Offsets offsets) override {
    return reader_for(range.begin).read(file_columns_[column], range, offsets);
  }

 private:
  void survey(const std::string& path) {
    File file(path, O_RDONLY);
    const InputFile input(file);
    const std::string tree_path = input.choose_tree(tree_path_);
    TTree& tree = input.tree(tree_path);
    const auto entries = static_cast<std::uint64_t>(tree.GetEntries());
    tree_path_ = tree_path;
    if (entries_ == 0) tree_title_ = tree.GetTitle();
    schema_.add(columns_of(tree), path, entries > 0);

    Segment segment{.path = path,
                    .identity = identity_of(input),
                    .entries = {entries_, entries_ + entries},
                    .cluster_ends = cluster_ends_of(tree)};
    for (auto& end : segment.cluster_ends) end += entries_;
    for (auto* branch : TRangeDynCast<TBranch>(tree.GetListOfBranches())) {
      const auto bytes = static_cast<double>(branch->GetTotBytes());
      segment.bytes_per_entry += bytes / static_cast<double>(std::max<std::uint64_t>(entries, 1));
      column_bytes_[branch->GetName()] += bytes;
      all_bytes_ += bytes;
    }
    if (entries > 0 && !reader_) {  // workers inherit the first file open
      reader_ = std::make_unique<TreeReader>(std::move(file), tree, entries_);
      open_entries_ = segment.entries;
    }
    segments_.push_back(std::move(segment));
    entries_ += entries;
  }

  TreeReader& reader_for(std::uint64_t entry) {
    if (open_entries_.contains(entry)) return *reader_;
    const Segment& segment = segment_at(segments_, entry);
    File file(segment.path, O_RDONLY);
    const InputFile input(file);
    if (identity_of(input) != segment.identity) {
      throw Error("input_changed", std::format("'{}' changed while the job ran.", segment.path));
    }
    reader_ = std::make_unique<TreeReader>(std::move(file), input.tree(tree_path()),
                                           segment.entries.begin);
    open_entries_ = segment.entries;
    match_columns(*reader_);
    return *reader_;
  }

  void match_columns(const TreeReader& reader) {
    std::map<std::string, ColumnId> ids;
    for (ColumnId id = 0; id < reader.columns().size(); ++id) ids[reader.columns()[id].name] = id;
    file_columns_.clear();
    for (const Column& column : columns()) file_columns_.push_back(ids[column.name]);
  }

  std::optional<std::string> tree_path_;
  std::string tree_title_;
  SchemaUnion schema_;
  std::vector<Segment> segments_;
  std::uint64_t entries_ = 0;
  std::map<std::string, double> column_bytes_;
  double all_bytes_ = 0;

  std::unique_ptr<TreeReader> reader_;
  Range open_entries_;
  /// Where the open file has each column.
  std::vector<ColumnId> file_columns_;
};

}  // namespace

std::unique_ptr<Source> open_tree_source(const Input& input) {
  return std::make_unique<TreeSource>(input);
}

}  // namespace hepherd
