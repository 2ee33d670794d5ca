#include "io/root/tree_header.h"

#include <TBasket.h>
#include <TBranch.h>
#include <TFree.h>
#include <TLeafB.h>
#include <TLeafI.h>
#include <TLeafL.h>
#include <TLeafS.h>
#include <TMemFile.h>
#include <TTree.h>

#include <algorithm>
#include <format>

#include "io/root/codec.h"
#include "io/root/input_file.h"
#include "io/root/memory_file.h"
#include "io/root/messages.h"
#include "io/root/side_objects.h"

namespace hepherd {
namespace {

/// Stands for a basket that is already in the file.
class WrittenBasket : public TBasket {
 public:
  void describe(const BasketRecord& record) {
    fSeekKey = static_cast<Long64_t>(record.position);
    fNbytes = static_cast<Int_t>(record.bytes);
    fKeylen = 0;
    fObjlen = static_cast<Int_t>(record.raw_bytes);
    fNevBuf = static_cast<Int_t>(record.entries);
  }
};

/// A TTree that can be told its clusters. Having no dictionary, it is written as a plain TTree.
class ClusteredTree : public TTree {
 public:
  using TTree::TTree;

  void set_clusters(const std::vector<Long64_t>& sizes) {
    if (sizes.empty()) return;
    fAutoFlush = sizes.back();
    fFlushedBytes = fZipBytes;
    fNClusterRange = fMaxClusterRange = static_cast<Int_t>(sizes.size() - 1);
    fClusterRangeEnd = new Long64_t[sizes.size()];
    fClusterSize = new Long64_t[sizes.size()];
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      fEntries += sizes[i];
      fClusterRangeEnd[i] = fEntries - 1;
      fClusterSize[i] = sizes[i];
    }
  }
};

TLeaf& leaf_of(TBranch& branch) { return *static_cast<TLeaf*>(branch.GetListOfLeaves()->At(0)); }

char letter_of(Type type) {
  return std::string_view("OBbSsIiLlFD").at(static_cast<std::size_t>(type));
}

/// `x[n][3]`, where `name_of` gives the name of each column's leaf.
template <class Naming>
std::string leaf_title(const Columns& columns, ColumnId id, const Naming& name_of) {
  std::string title = name_of(id);
  if (const auto counter = columns[id].counter) title += std::format("[{}]", name_of(*counter));
  for (const auto length : columns[id].shape) title += std::format("[{}]", length);
  return title;
}

/// Leaves are made under numbers and then renamed, as a leaf list cannot spell every name.
std::vector<TBranch*> add_branches(TTree& tree, const Columns& columns) {
  std::vector<TBranch*> branches;
  const auto numbered = [](ColumnId id) { return std::format("hepherd_leaf_{}", id); };
  for (ColumnId id = 0; id < columns.size(); ++id) {
    const auto list = leaf_title(columns, id, numbered) + '/' + letter_of(columns[id].type);
    branches.push_back(
        tree.Branch(columns[id].name.c_str(), static_cast<void*>(nullptr), list.c_str()));
  }
  const auto named = [&](ColumnId id) { return columns[id].leaf_name.value_or(columns[id].name); };
  for (ColumnId id = 0; id < columns.size(); ++id) {
    const std::string title = leaf_title(columns, id, named);
    leaf_of(*branches[id]).SetNameTitle(named(id).c_str(), title.c_str());
    branches[id]->SetTitle(
        columns[id].title.value_or(title + '/' + letter_of(columns[id].type)).c_str());
  }
  return branches;
}

void set_largest_count(TLeaf& leaf, std::uint32_t count) {
  if (auto* bytes = dynamic_cast<TLeafB*>(&leaf)) bytes->SetMaximum(static_cast<Char_t>(count));
  if (auto* shorts = dynamic_cast<TLeafS*>(&leaf)) shorts->SetMaximum(static_cast<Short_t>(count));
  if (auto* ints = dynamic_cast<TLeafI*>(&leaf)) ints->SetMaximum(static_cast<Int_t>(count));
  if (auto* longs = dynamic_cast<TLeafL*>(&leaf)) longs->SetMaximum(count);
}

void add_baskets(TBranch& branch, std::span<const BasketRecord> records, std::size_t column,
                 std::size_t columns) {
  WrittenBasket basket;
  Long64_t entries = 0;
  std::uint32_t largest_count = 0;
  for (std::size_t i = column; i < records.size(); i += columns) {
    basket.describe(records[i]);
    branch.AddBasket(basket, true, entries);
    entries += records[i].entries;
    largest_count = std::max(largest_count, records[i].largest_count);
  }
  branch.AddLastBasket(entries);
  set_largest_count(leaf_of(branch), largest_count);
}

/// Makes ROOT count the appended baskets as part of the file.
void claim_up_to(TFile& file, Long64_t end) {
  auto& last_gap = *static_cast<TFree*>(file.GetListOfFree()->Last());
  last_gap.SetFirst(end);
  last_gap.SetLast(std::max<Long64_t>(last_gap.GetLast(), end + 1'000'000'000));
  file.SetEND(end);
}

void write_tree(TFile& root, const TreeLayout& layout, std::span<const BasketRecord> records) {
  const Survey& input = layout.input;
  TDirectory& directory = directory_for(input.tree_path, root);
  ClusteredTree tree(base_name(input.tree_path).c_str(), input.tree_title.c_str(), 99, &directory);
  const auto branches = add_branches(tree, layout.columns);
  for (ColumnId id = 0; id < branches.size(); ++id) {
    add_baskets(*branches[id], records, id, branches.size());
  }
  std::vector<Long64_t> cluster_sizes;
  for (std::size_t i = 0; i < records.size(); i += branches.size()) {
    cluster_sizes.push_back(records[i].entries);
  }
  tree.set_clusters(cluster_sizes);
  directory.WriteTObject(&tree);
}

/// ROOT gives no reason for a write that fell short. One more write does.
void check_written(const TFile& root, const File& file) {
  if (!root.TestBit(TFile::kWriteError)) return;
  file.write(file.size(), std::vector<std::byte>(std::size_t{1} << 20));
  throw Error("write_failed", std::format("cannot write '{}'.", file.path()));
}

}  // namespace

Buffer make_empty_file(const TreeLayout& layout) {
  const RootMessages messages;
  const TDirectory::TContext keep_current_directory;
  TMemFile file(layout.file_name.c_str(), "RECREATE", "", compression_setting(layout.compression));
  Buffer bytes = bytes_of(file);
  messages.check("start '" + layout.file_name + "'");
  return bytes;
}

std::vector<std::string> complete_file(const File& file, const TreeLayout& layout,
                                       std::span<const BasketRecord> records, bool is_first,
                                       const std::string& provenance) {
  const RootMessages messages;
  const TDirectory::TContext keep_current_directory;
  const std::string action = "write '" + file.path() + "'";
  TFile root(root_path(file).c_str(), "UPDATE", "", compression_setting(layout.compression));
  messages.check(action);
  root.SetName(layout.file_name.c_str());
  claim_up_to(root, static_cast<Long64_t>(file.size()));

  write_tree(root, layout, records);
  std::vector<std::string> warnings;
  try {
    if (layout.side_objects && is_first) warnings = copy_side_objects(layout.input, root);
    if (layout.side_objects && !is_first) copy_empty_side_trees(layout.input, root);
  } catch (const Error&) {
    check_written(root, file);
    throw;
  }
  write_provenance(provenance, root);
  root.Close();
  check_written(root, file);
  messages.check(action);
  return warnings;
}

std::uint64_t bare_file_bytes(const TreeLayout& layout) {
  const RootMessages messages;
  const TDirectory::TContext keep_current_directory;
  TMemFile root(layout.file_name.c_str(), "RECREATE", "", compression_setting(layout.compression));
  write_tree(root, layout, {});
  if (layout.side_objects) copy_empty_side_trees(layout.input, root);
  root.Write();
  return static_cast<std::uint64_t>(root.GetEND());
}

}  // namespace hepherd
