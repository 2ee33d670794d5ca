#include "io/ttree/graft.h"

#include <TFile.h>
#include <TLeafB.h>
#include <TLeafC.h>
#include <TLeafG.h>
#include <TLeafI.h>
#include <TLeafL.h>
#include <TLeafS.h>
#include <TTree.h>

#include <algorithm>

#include "io/root/object_copy.h"
#include "io/ttree/branch_form.h"
#include "io/ttree/protected_member.h"

namespace hepherd {

TBranch& branch_at(TTree& tree, const std::vector<int>& position) {
  TObjArray* branches = tree.GetListOfBranches();
  TBranch* branch = nullptr;
  for (const int index : position) {
    branch = static_cast<TBranch*>(branches->At(index));
    branches = branch->GetListOfBranches();
  }
  return *branch;
}

Grafter::Grafter(const Columns& columns) {
  for (const Column& column : columns) {
    const BranchOrigin* origin = branch_origin(column);
    if (origin == nullptr) continue;
    for (const auto& tree : origin->trees) open(*tree);
    const OriginTree& first = *origin->trees.front();
    wanted_.insert(branches_[origin] = &branch_at(*stocks_.at({first.identity, first.path}).tree,
                                                  origin->position));
  }
}

void Grafter::open(const OriginTree& origin) {
  Stock& stock = stocks_[{origin.identity, origin.path}];
  if (stock.file) return;
  stock.file = std::make_unique<InputFile>(origin.file, "");
  stock.file->check_is(origin.identity);
  stock.tree = &stock.file->tree(origin.path);
}

TBranch& Grafter::graft(const BranchOrigin& origin, TTree& tree) {
  TBranch& branch = *branches_.at(&origin);
  if (branch.GetTree() != &tree) {
    TObjArray& stock = *branch.GetTree()->GetListOfBranches();
    auto* top = static_cast<TBranch*>(stock.RemoveAt(origin.position.front()));
    prune(*top);
    adopt(*top, tree);
    tree.GetListOfBranches()->Add(top);
  }
  if (origin.content == Content::linked_bytes) CountingBranch::use_buffer_map(branch);
  for (std::size_t leaf = 0; leaf < origin.maxima.size(); ++leaf)
    raise_maximum(branch, leaf, origin.maxima[leaf]);
  return branch;
}

void Grafter::prune(TBranch& branch) {
  TObjArray& members = *branch.GetListOfBranches();
  for (int i = members.GetEntriesFast() - 1; i >= 0; --i) {
    auto* member = static_cast<TBranch*>(members.At(i));
    if (member == nullptr || is_unfilled(*member)) continue;
    prune(*member);
    const bool holds_wanted = std::ranges::any_of(
        members_of(*member), [&](TBranch* each) { return wanted_.contains(each); });
    if (holds_wanted) wanted_.insert(member);
    if (!wanted_.contains(member)) delete members.RemoveAt(i);
  }
  members.Compress();
}

void Grafter::adopt(TBranch& branch, TTree& tree) {
  if (branch.GetEntries() == 0 && is_unfilled(branch)) never_filled_.insert(&branch);
  branch.Reset();
  for (TLeaf* leaf : leaves_of(branch)) {
    branch.GetTree()->GetListOfLeaves()->Remove(leaf);
    tree.GetListOfLeaves()->Add(leaf);
  }
  for (TBranch* member : members_of(branch)) adopt(*member, tree);
  branch.SetTree(&tree);
  branch.SetFile(tree.GetCurrentFile());
  branch.SetCompressionSettings(tree.GetCurrentFile()->GetCompressionSettings());
  ROOT::TIOFeatures none;
  branch.SetIOFeatures(none);
  adopted_.push_back(&branch);
}

void Grafter::finish(TTree& tree, TFile& file, long long entries) {
  for (TBranch* branch : adopted_) {
    if (!never_filled_.contains(branch)) branch->SetEntries(entries);
    for (TLeaf* leaf : leaves_of(*branch)) {
      const TLeaf* count = leaf->GetLeafCount();
      if (count == nullptr || count->GetBranch()->GetTree() == &tree) continue;
      // A plain counter is not grafted, but made anew under its name.
      auto* counter = static_cast<TBranch*>(
          tree.GetListOfBranches()->FindObject(count->GetBranch()->GetName()));
      TLeaf* own = leaves_of(*counter).at(0);
      leaf->SetLeafCount(own);
      own->SetRange(true);
    }
  }
  for (const auto& [key, stock] : stocks_) copy_class_descriptions(*stock.file, file);
}

void raise_maximum(TBranch& branch, std::size_t index, int maximum) {
  TLeaf& leaf = *leaves_of(branch).at(index);
  if (maximum <= leaf.GetMaximum()) return;
  if (auto* element = dynamic_cast<TBranchElement*>(&branch))
    CountingBranch::maximum_of(*element) = maximum;
  if (auto* text = dynamic_cast<TLeafC*>(&leaf)) {
    text->SetMaximum(maximum);
    text->SetLen(maximum);
  }
  if (auto* bytes = dynamic_cast<TLeafB*>(&leaf)) bytes->SetMaximum(static_cast<Char_t>(maximum));
  if (auto* shorts = dynamic_cast<TLeafS*>(&leaf))
    shorts->SetMaximum(static_cast<Short_t>(maximum));
  if (auto* ints = dynamic_cast<TLeafI*>(&leaf)) ints->SetMaximum(maximum);
  if (auto* longs = dynamic_cast<TLeafL*>(&leaf)) longs->SetMaximum(maximum);
  if (auto* longs = dynamic_cast<TLeafG*>(&leaf)) longs->SetMaximum(maximum);
}

}  // namespace hepherd
