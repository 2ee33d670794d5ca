#include "io/root/tree_source.h"

#include <TBranch.h>
#include <TTree.h>
#include <fcntl.h>

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "core/error.h"
#include "core/names.h"
#include "core/stand_in.h"
#include "io/root/chain_reader.h"
#include "io/root/input_file.h"
#include "io/root/schema_union.h"
#include "io/root/side_objects.h"
#include "io/root/tree_reader.h"
#include "io/root/tree_schema.h"

namespace hepherd {
namespace {

/// What is wrong with the file itself. A permission or a failing disk says nothing of the file, and
/// skipping for those would silently lose good events.
bool is_bad_file(const Error& error) {
  static const std::set<std::string> codes{"missing_file",   "not_a_root_file", "truncated_input",
                                           "unclosed_input", "corrupt_input",   "missing_tree"};
  return codes.contains(error.code());
}

class TreeSource final : public Source {
 public:
  TreeSource(const Job& job, const std::vector<std::string>& mentioned)
      : input_(job.input),
        carries_side_objects_(std::ranges::any_of(job.streams, &Stream::side_objects)),
        tree_path_(job.input.tree) {
    for (const std::string& path : input_.files) {
      if (entries_ > 0 && entries_ >= input_.wanted().end) break;
      try {
        add_file(path);
      } catch (const Error& error) {
        if (!job.execution.skip_bad_files || !is_bad_file(error)) throw;
        survey_.skipped_files.push_back({path, error.code(), error.what()});
      }
    }
    if (survey_.segments.empty()) {
      throw Error("no_good_input",
                  "no input file can be read. The first: " + survey_.skipped_files.at(0).cause);
    }
    for (const MissingColumn& stand_in : input_.missing_columns) {
      if (!is_glob(stand_in.pattern)) schema_.add_missing(stand_in.pattern, stand_in);
    }
    for (const std::string& name : mentioned) {
      // A bare * would make a column of every variable and keyword.
      const MissingColumn* stand_in = find_stand_in(input_, name);
      if (stand_in != nullptr && stand_in->pattern != "*") schema_.add_missing(name, *stand_in);
    }
  }

  const Columns& columns() const override { return schema_.columns(); }
  bool is_everywhere(ColumnId column) const override { return schema_.is_everywhere(column); }

  Survey require(const std::vector<ColumnId>& used) override {
    survey_.filled_columns = schema_.check(used, input_);
    survey_.entries = input_.window(entries_);
    survey_.tree_path = tree_path_.value_or("");
    survey_.side_objects.assign(side_objects_.begin(), side_objects_.end());
    double used_bytes = 0;
    for (const ColumnId id : used) used_bytes += column_bytes_[columns()[id].name];
    for (Segment& each : survey_.segments) each.bytes_per_entry *= used_bytes / (all_bytes_ + 1);
    return survey_;
  }

  std::unique_ptr<Reader> make_reader() override {
    return std::make_unique<ChainReader>(input_, survey_, columns(), std::move(first_file_),
                                         first_entries_);
  }

 private:
  /// Changes nothing if it throws.
  void add_file(const std::string& path) {
    File file(path, O_RDONLY);
    const InputFile input(file, input_.place);
    const std::string tree_path = input.choose_tree(tree_path_);
    TTree& tree = input.tree(tree_path);
    const auto entries = static_cast<std::uint64_t>(tree.GetEntries());
    Segment segment{.path = path,
                    .identity = input.identity(),
                    .entries = {entries_, entries_ + entries},
                    .cluster_ends = cluster_ends_of(tree)};
    // A file with no events counts too: an earlier skim may have left only its sums of weights.
    const Range wanted = input_.wanted();
    segment.counts = entries > 0 ? wanted.begin < segment.entries.end && !wanted.empty()
                                 : wanted.contains(entries_);
    if (segment.counts && carries_side_objects_) {
      const SideObjects found = survey_side_objects(input, tree_path);
      side_objects_.insert(found.paths.begin(), found.paths.end());
      survey_.side_bytes += found.bytes;
      survey_.side_objects_cover_more |= found.cover_more_than_read;
    }
    warn_about(tree, path);

    tree_path_ = tree_path;
    if (entries_ == 0) survey_.tree_title = tree.GetTitle();
    // A file before `first_event` gives no value, so its columns cannot clash.
    schema_.add(columns_of(tree), path, entries > 0 && segment.counts);
    for (auto& end : segment.cluster_ends) end += entries_;
    for (auto* branch : TRangeDynCast<TBranch>(tree.GetListOfBranches())) {
      const auto bytes = static_cast<double>(branch->GetTotBytes());
      segment.bytes_per_entry += bytes / static_cast<double>(std::max<std::uint64_t>(entries, 1));
      column_bytes_[branch->GetName()] += bytes;
      all_bytes_ += bytes;
    }
    if (entries > 0 && segment.counts && !first_file_) {
      first_file_ = std::make_unique<TreeReader>(std::move(file), tree, entries_);
      first_entries_ = segment.entries;
    }
    survey_.segments.push_back(std::move(segment));
    entries_ += entries;
  }

  /// Once for each kind of thing.
  void warn_about(TTree& tree, const std::string& path) {
    const auto warn = [&](bool applies, const std::string& text) {
      if (applies && warned_.insert(text).second) {
        survey_.warnings.push_back(std::format("'{}' {}.", path, text));
      }
    };
    const auto any = [](const TList* list) { return list != nullptr && !list->IsEmpty(); };
    warn(!paths_.insert(path).second, "is named more than once, and is read each time");
    warn(tree.GetWeight() != 1, "has a tree weight, which is neither applied nor copied");
    warn(any(tree.GetListOfFriends()), "has friend trees, which are neither read nor filtered");
    warn(carries_side_objects_ && (any(tree.GetUserInfo()) || any(tree.GetListOfAliases())),
         "has a tree with aliases or UserInfo, which are not copied");
  }

  const Input& input_;
  bool carries_side_objects_;
  std::optional<std::string> tree_path_;
  SchemaUnion schema_;
  Survey survey_;
  std::set<std::string> side_objects_;
  std::set<std::string> paths_;
  std::set<std::string> warned_;
  std::uint64_t entries_ = 0;
  std::map<std::string, double> column_bytes_;
  double all_bytes_ = 0;

  /// Open already, for the first reader; so workers inherit it.
  std::unique_ptr<TreeReader> first_file_;
  Range first_entries_;
};

}  // namespace

std::unique_ptr<Source> open_tree_source(const Job& job,
                                         const std::vector<std::string>& mentioned) {
  return std::make_unique<TreeSource>(job, mentioned);
}

}  // namespace hepherd
