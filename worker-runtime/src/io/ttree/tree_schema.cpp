#include "io/ttree/tree_schema.h"

#include <TBranch.h>
#include <TLeaf.h>
#include <TTree.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <string_view>

namespace hepherd {
namespace {

Type type_of(const TLeaf& leaf) {
  static const std::map<std::string_view, std::pair<Type, Type>> signed_and_unsigned{
      {"TLeafO", {Type::boolean, Type::boolean}}, {"TLeafB", {Type::int8, Type::uint8}},
      {"TLeafS", {Type::int16, Type::uint16}},    {"TLeafI", {Type::int32, Type::uint32}},
      {"TLeafL", {Type::int64, Type::uint64}},    {"TLeafG", {Type::int64, Type::uint64}},
      {"TLeafF", {Type::float32, Type::float32}}, {"TLeafD", {Type::float64, Type::float64}}};
  const auto found = signed_and_unsigned.find(leaf.ClassName());
  if (found == signed_and_unsigned.end()) return Type::unsupported;
  return leaf.IsUnsigned() ? found->second.second : found->second.first;
}

/// The fixed dimensions in a title such as `x[n][3][4]`.
std::vector<std::uint32_t> shape_of(const TLeaf& leaf) {
  const std::string title = leaf.GetTitle();
  std::vector<std::uint32_t> shape;
  std::int64_t values = 1;
  for (auto at = title.find('['); at != std::string::npos; at = title.find('[', at + 1)) {
    if (const auto length = std::strtol(title.c_str() + at + 1, nullptr, 10); length > 0) {
      shape.push_back(static_cast<std::uint32_t>(length));
      values *= shape.back();
    }
  }
  if (values == leaf.GetLenStatic()) return shape;
  if (leaf.GetLenStatic() == 1) return {};  // the title is a description
  return {static_cast<std::uint32_t>(leaf.GetLenStatic())};
}

TLeaf& first_leaf(TBranch& branch) { return *static_cast<TLeaf*>(branch.GetListOfLeaves()->At(0)); }

/// All but the counter.
Column column_of(TBranch& branch) {
  Column column{
      .name = branch.GetName(), .byte_order = std::endian::big, .title = branch.GetTitle()};
  if (branch.IsA() != TBranch::Class()) {
    column.type_name = *branch.GetClassName() ? branch.GetClassName() : branch.ClassName();
  } else if (branch.GetListOfLeaves()->GetEntriesFast() != 1) {
    column.type_name = "a list of leaves";
  } else if (*branch.GetFileName()) {
    column.type_name = "data kept in another file";
  } else if (branch.GetEntries() < branch.GetTree()->GetEntries()) {
    column.type_name = "fewer entries than its tree";
  } else if (const TLeaf& leaf = first_leaf(branch); type_of(leaf) == Type::unsupported) {
    column.type_name = leaf.InheritsFrom("TLeafC") ? "text" : leaf.GetTypeName();
  } else {
    column.type = type_of(leaf);
    column.shape = shape_of(leaf);
    if (column.name != leaf.GetName()) column.leaf_name = leaf.GetName();
  }
  return column;
}

}  // namespace

Columns columns_of(TTree& tree) {
  Columns columns;
  std::map<const TBranch*, ColumnId> ids;
  std::map<std::string, int> uses;
  for (auto* branch : TRangeDynCast<TBranch>(tree.GetListOfBranches())) {
    ids[branch] = columns.size();
    ++uses[branch->GetName()];
    columns.push_back(column_of(*branch));
  }
  const auto give_up = [](Column& column, const char* reason) {
    column = {.name = column.name, .type_name = reason};
  };
  for (Column& column : columns) {
    if (uses[column.name] > 1) give_up(column, "one of several branches of that name");
  }
  for (auto* branch : TRangeDynCast<TBranch>(tree.GetListOfBranches())) {
    Column& column = columns[ids[branch]];
    const TLeaf* count =
        column.type == Type::unsupported ? nullptr : first_leaf(*branch).GetLeafCount();
    if (count == nullptr) continue;
    const auto counter = ids.find(count->GetBranch());
    if (counter != ids.end() && is_integer(columns[counter->second].type) &&
        !count->GetLeafCount() && count->GetLenStatic() == 1) {
      column.counter = counter->second;
    } else {
      give_up(column, "an array whose counter is not a branch of its own");
    }
  }
  return columns;
}

std::vector<std::uint64_t> cluster_ends_of(TTree& tree) {
  std::vector<std::uint64_t> ends;
  auto clusters = tree.GetClusterIterator(0);
  for (auto begin = clusters.Next(); begin < tree.GetEntries(); begin = clusters.Next()) {
    const auto end = std::min(clusters.GetNextEntry(), tree.GetEntries());
    if (end <= begin) break;
    ends.push_back(static_cast<std::uint64_t>(end));
  }
  return ends;
}

}  // namespace hepherd
