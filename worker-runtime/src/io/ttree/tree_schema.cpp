#include "io/ttree/tree_schema.h"

#include <TBranchElement.h>
#include <TLeaf.h>
#include <TTree.h>

#include <algorithm>
#include <format>
#include <map>

namespace hepherd {
namespace {

using What = TreeSchema::Reading::What;

bool is_plain_count(const BranchForm& form) {
  if (form.content != Content::values) return false;
  const EntryItem& item = form.entry.items.front();
  return is_integer(item.type) && item.kind == EntryItem::Kind::fixed && item.shape.empty();
}

class SchemaBuilder {
 public:
  SchemaBuilder(TTree& tree, const InputFile& file, const std::string& path) {
    StoredClasses classes(*tree.GetCurrentFile());
    list(*tree.GetListOfBranches(), {}, classes);
    schema_.tree = std::make_shared<const OriginTree>(file.bytes()->path(), file.identity(), path,
                                                      tree.ClassName(), classes.checksums());
    // A top-level branch has the first claim to its name, and a counter's form decides its arrays'.
    for (auto& each : schema_.branches) {
      if (each.position.size() == 1) each.name = claim(each.branch->GetName());
    }
    for (auto& each : schema_.branches) settle(each);
    std::vector<std::optional<ColumnId>> parents;
    for (std::size_t i = 0; i < schema_.branches.size(); ++i) {
      parents.resize(schema_.branches[i].position.size() - 1);
      parents.push_back(add_branch(i, parents.empty() ? std::nullopt : parents.back()));
    }
    for (std::size_t i = 0; i < schema_.branches.size(); ++i) link(i);
  }

  TreeSchema finish() && { return std::move(schema_); }

 private:
  void list(const TObjArray& branches, std::vector<int> position, StoredClasses& classes) {
    for (position.push_back(0); position.back() < branches.GetEntriesFast(); ++position.back()) {
      auto* branch = static_cast<TBranch*>(branches.At(position.back()));
      if (branch == nullptr) continue;
      indexes_[branch] = schema_.branches.size();
      schema_.branches.push_back({branch, form_of(*branch, classes), position});
      if (schema_.branches.back().form.obstacle.empty())
        list(*branch->GetListOfBranches(), position, classes);
    }
  }

  /// A second `x` is `x#2`.
  std::string claim(const std::string& wanted) {
    std::string name = wanted;
    for (int number = 2; !names_.insert(name).second; ++number)
      name = std::format("{}#{}", wanted, number);
    return name;
  }

  /// An array is only plain if its counter is.
  void settle(TreeSchema::Branch& each) {
    if (!each.form.has_entries) return;
    for (TBranch* counter : counters_of(*each.branch)) {
      const auto known = indexes_.find(counter);
      const BranchForm* its =
          known != indexes_.end() ? &schema_.branches[known->second].form : nullptr;
      if (its == nullptr || !its->obstacle.empty() || !its->has_entries) {
        each.form = {.obstacle = "an array whose counter cannot be copied"};
        return;
      }
      if (!is_plain_count(*its) && each.form.content == Content::values)
        each.form.content = Content::bytes;
    }
    if (each.form.content != Content::values && leaves_offsets_out(*each.branch)) {
      each.form = {.obstacle =
                       "arrays that are not plain numbers, written with kGenerateOffsetMap"};
    }
  }

  ColumnId add(Column column, TreeSchema::Reading reading) {
    schema_.columns.push_back(std::move(column));
    schema_.readings.push_back(reading);
    return schema_.columns.size() - 1;
  }

  ColumnId add_hidden(const std::string& name, TreeSchema::Reading reading,
                      std::optional<ColumnId> counter = {}) {
    return add({.name = claim(name), .type = Type::int32, .counter = counter, .is_hidden = true},
               reading);
  }

  /// A member is named after its top-level branch, and also as ROOT names it.
  Column named(TreeSchema::Branch& each, std::optional<ColumnId> parent) {
    Column column{
        .title = each.branch->GetTitle(), .type_name = each.form.type_name, .parent = parent};
    const std::string own = each.branch->GetName();
    if (!parent) {
      const bool has_dot = each.name.ends_with('.') && !each.branch->GetListOfBranches()->IsEmpty();
      if (has_dot)
        column.aliases = {std::exchange(each.name, claim(own.substr(0, own.size() - 1)))};
      top_name_ = each.name;
    } else {
      const std::string bare = own.substr(0, own.find('['));
      each.name = claim(bare.starts_with(top_name_ + ".") ? bare : top_name_ + "." + bare);
      column.aliases = {bare, own};
    }
    column.name = each.name;
    return column;
  }

  /// Returns what its own branches are members of.
  ColumnId add_branch(std::size_t index, std::optional<ColumnId> parent) {
    TreeSchema::Branch& each = schema_.branches[index];
    const BranchForm& form = each.form;
    Column column = named(each, parent);
    if (!form.obstacle.empty()) column.type_name = form.obstacle;
    column.is_group =
        form.obstacle.empty() && (!form.has_entries || counts_collection(*each.branch));
    if (!form.obstacle.empty() || !form.has_entries) return add(column, {.branch = index});
    if (column.is_group) {
      column.type_name =
          std::format("{}[]", static_cast<TBranchElement*>(each.branch)->GetClonesName());
      const ColumnId group = add(column, {.branch = index});
      add_plain(index, {.name = claim(each.name + "_"),
                        .parent = group,
                        .aliases = {leaves_of(*each.branch).at(0)->GetName()}});
      return group;
    }
    return form.content == Content::values ? add_plain(index, column) : add_bytes(index, column);
  }

  ColumnId add_plain(std::size_t index, Column column) {
    const TreeSchema::Branch& each = schema_.branches[index];
    const EntryItem& item = each.form.entry.items.front();
    column.type = item.type;
    column.shape = item.shape;
    column.byte_order = std::endian::big;
    if (const char* leaf = leaves_of(*each.branch).at(0)->GetName(); column.name != leaf)
      column.leaf_name = leaf;
    const bool is_simple = !column.parent && each.name == each.branch->GetName() &&
                           schema_.tree->class_name == "TTree";
    if (!is_simple) column.origin = schema_.origin_of(index);
    return stored_[index] = add(column, {What::plain, index});
  }

  ColumnId add_bytes(std::size_t index, Column column) {
    const TreeSchema::Branch& each = schema_.branches[index];
    const ColumnId sizes = add_hidden(each.name + "#size", {What::entry_sizes, index});
    stored_[index] = add({.name = claim(each.name + "#bytes"),
                          .type = Type::uint8,
                          .counter = sizes,
                          .type_name = each.name,
                          .is_hidden = true,
                          .origin = schema_.origin_of(index)},
                         {What::entry_bytes, index});
    column.parts = {stored_[index]};
    const auto& items = each.form.entry.items;
    if (items.size() == 1) return owners_[index] = add_view(index, 0, column);
    column.is_group = !items.empty();
    const ColumnId owner = owners_[index] = add(column, {.branch = index});
    const auto leaves = leaves_of(*each.branch);
    for (std::size_t item = 0; item < items.size(); ++item) {
      const std::string leaf = leaves[item]->GetName();
      add_view(index, item,
               {.name = claim(each.name + "." + leaf),
                .title = leaves[item]->GetTitle(),
                .parent = owner,
                .aliases = {leaf}});
    }
    return owner;
  }

  ColumnId add_view(std::size_t index, std::size_t number, Column column) {
    const EntryItem& item = schema_.branches[index].form.entry.items[number];
    column.type = item.type;
    column.shape = item.shape;
    column.is_text = item.is_text;
    if (item.kind == EntryItem::Kind::counted) {
      column.counter = views_.at({index, item.counter});
    } else if (item.kind != EntryItem::Kind::fixed && !plain_counter(index)) {
      column.counter = add_hidden(column.name + "#count", {What::counts, index, number});
    }
    if (item.kind == EntryItem::Kind::nested) {
      const ColumnId inner =
          add_hidden(column.name + "#inner", {What::inner_counts, index, number});
      column.lengths = add_hidden(column.name + "#lengths", {What::lengths, index, number}, inner);
    }
    return views_[{index, number}] = add(column, {What::values, index, number});
  }

  /// The branch of plain numbers that says how many units each of a branch's entries has.
  std::optional<std::size_t> plain_counter(std::size_t index) const {
    const TreeSchema::Branch& each = schema_.branches[index];
    const auto counters = counters_of(*each.branch);
    const auto& [header_bytes, items] = each.form.entry;
    const bool is_bare_array =
        header_bytes == 0 && items.size() == 1 && items.front().kind == EntryItem::Kind::rest;
    if (!is_bare_array || counters.empty()) return std::nullopt;
    const std::size_t counter = indexes_.at(counters.front());
    return is_plain_count(schema_.branches[counter].form) ? std::optional(counter) : std::nullopt;
  }

  /// Once all columns are there, as a counter may come after its arrays.
  void link(std::size_t index) {
    if (!stored_.contains(index)) return;
    const auto owner = owners_.find(index);
    Column& column = schema_.columns[owner != owners_.end() ? owner->second : stored_.at(index)];
    if (const auto counter = plain_counter(index)) {
      column.counter = stored_.at(*counter);
    }
    if (owner == owners_.end()) return;
    for (TBranch* counter : counters_of(*schema_.branches[index].branch)) {
      column.parts.insert(column.parts.begin(), stored_.at(indexes_.at(counter)));
    }
  }

  TreeSchema schema_;
  std::map<const TBranch*, std::size_t> indexes_;
  std::set<std::string> names_;
  std::string top_name_;
  /// By branch: the column that its baskets are copied as, and the one that has that as a part.
  std::map<std::size_t, ColumnId> stored_;
  std::map<std::size_t, ColumnId> owners_;
  std::map<std::pair<std::size_t, std::size_t>, ColumnId> views_;
};

}  // namespace

std::shared_ptr<BranchOrigin> TreeSchema::origin_of(std::size_t index) const {
  const Branch& each = branches[index];
  auto origin = std::make_shared<BranchOrigin>();
  origin->trees = {tree};
  origin->position = each.position;
  origin->content = each.form.content;
  origin->has_offsets = each.branch->GetEntryOffsetLen() > 0;
  for (const TLeaf* leaf : leaves_of(*each.branch)) origin->maxima.push_back(leaf->GetMaximum());
  if (each.form.content == Content::values) return origin;
  origin->form = each.form.signature;
  for (const TBranch* counter : counters_of(*each.branch)) {
    if (counter->IsA() == TBranch::Class() && counter->GetNleaves() == 1)
      origin->plain_counters.emplace_back(counter->GetName());
  }
  return origin;
}

TreeSchema schema_of(TTree& tree, const InputFile& file, const std::string& path) {
  return SchemaBuilder(tree, file, path).finish();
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
