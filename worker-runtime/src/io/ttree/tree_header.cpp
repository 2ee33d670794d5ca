#include "io/ttree/tree_header.h"

#include <TBasket.h>
#include <TBranch.h>
#include <TFile.h>
#include <TLeafB.h>
#include <TLeafI.h>
#include <TLeafL.h>
#include <TLeafS.h>
#include <TTree.h>

#include <algorithm>
#include <format>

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

}  // namespace

void write_tree(TFile& root, const OutputLayout& layout, std::span<const BasketRecord> records) {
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

}  // namespace hepherd
