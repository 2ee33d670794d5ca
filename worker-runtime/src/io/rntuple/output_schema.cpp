#include "io/rntuple/output_schema.h"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>

#include "io/rntuple/field_origin.h"
#include "io/rntuple/page_codec.h"

namespace hepherd::ntuple {
namespace {

std::string cpp_name(Type type) {
  if (type == Type::float32) return "float";
  if (type == Type::float64) return "double";
  return type == Type::boolean ? "bool" : std::format("std::{}_t", name_of(type));
}

FieldNode around(FieldNode element, Field field) {
  FieldNode node{.field = std::move(field)};
  element.field.name = "_0";
  node.children.push_back(std::move(element));
  return node;
}

class Planner {
 public:
  explicit Planner(const OutputLayout& layout)
      : layout_(layout),
        columns_(layout.columns),
        is_compressed_(layout.compression.codec != Codec::none) {}

  OutputSchema plan() {
    const auto all = std::views::iota(ColumnId{0}, columns_.size());
    for (const ColumnId id : all) {
      if (const FieldOrigin* origin = origin_of(id)) {
        put_back(id, *origin);
      } else if (!columns_[id].is_hidden) {
        add_plain(id);
      }
    }
    for (FieldNode& node : top_) settle_type(node);
    for (const Schema* schema : schemas_) add_projections(*schema);
    // A cardinality whose collection is not written becomes a number.
    for (const ColumnId id : all) {
      const FieldOrigin* origin = origin_of(id);
      if (origin && origin->holds == Holds::counter && !columns_[id].is_hidden &&
          !names_.contains(columns_[id].name)) {
        add_plain(id);
      }
    }
    OutputSchema result = number_fields(top_, columns_.size());
    for (const auto& [lengths, total] : totals_) result.feeds[lengths].total = total;
    return result;
  }

 private:
  using Key = std::pair<const Schema*, FieldId>;

  const FieldOrigin* origin_of(ColumnId id) const {
    const Column& column = columns_[id];
    const auto* origin = dynamic_cast<const FieldOrigin*>(column.origin.get());
    return origin && (column.is_hidden || origin->name == column.name) ? origin : nullptr;
  }

  [[noreturn]] void refuse(const std::string& problem) const {
    const std::string& file = layout_.file_name;
    throw Refusal("unsupported_column", "streams." + file.substr(0, file.rfind('.')), problem);
  }

  FieldNode& add_top(FieldNode node, std::size_t rank) {
    if (names_.contains(node.field.name)) {
      refuse(std::format("two fields of the RNTuple would be named '{}'. Rename or drop one.",
                         node.field.name));
    }
    node.rank = rank;
    FieldNode& added = top_.emplace_back(std::move(node));
    names_[added.field.name] = &added;
    return added;
  }

  void add_plain(ColumnId id) {
    const Column& column = columns_[id];
    FieldNode node{.field = {.type_name = cpp_name(column.type)},
                   .values = id,
                   .value_encoding = usual_encoding(column.type, is_compressed_)};
    for (const std::uint32_t length : column.shape | std::views::reverse) {
      Field array{.type_name = std::format("std::array<{},{}>", node.field.type_name, length),
                  .repetitions = length};
      node = around(std::move(node), std::move(array));
    }
    if (column.is_text) {
      node.field.type_name = "std::string";
      node.value_encoding = {Element::character, 8};
    } else if (column.counter) {
      const Column& counter = columns_[*column.counter];
      if (!counter.is_hidden) node.field.description = std::string(counted_by) + counter.name;
      const char* kind = counter.is_hidden ? "std::vector" : "ROOT::VecOps::RVec";
      Field list{.type_name = std::format("{}<{}>", kind, node.field.type_name),
                 .role = Role::collection};
      node = around(std::move(node), std::move(list));
    }
    node.lengths = column.counter;
    node.index_encoding = usual_index(is_compressed_);
    node.field.name = column.name;
    node.field.description = column.title.value_or("");
    add_top(std::move(node), id);
  }

  void put_back(ColumnId id, const FieldOrigin& origin) {
    const Schema& schema = *origin.schema;
    if (std::ranges::count(schemas_, &schema) == 0) schemas_.push_back(&schema);
    if (origin.holds == Holds::counter) {
      // Unless it is all that its collection has, that is made with the first of its arrays.
      const Field& field = schema.fields[origin.field];
      if (field.role != Role::collection || has_columns(schema, field.children[0])) return;
    }
    if (origin.collection) place_collection(schema, *origin.collection, id);
    FieldNode& node = place(schema, origin.field, id);
    if (origin.holds == Holds::total) {
      // One that comes before its field's lengths counts the uses of an alternative.
      if (node.lengths) totals_[*node.lengths] = id;
    } else if (origin.holds == Holds::counter || origin.holds == Holds::lengths) {
      feed(node.lengths, id, id);
    } else if (origin.holds != Holds::nothing) {
      feed(node.values, id, id);
      if (would_be_rounded(columns_[id], origin, node.value_encoding)) {
        node.value_encoding = usual_encoding(columns_[id].type, is_compressed_);
      }
    }
  }

  bool would_be_rounded(const Column& column, const FieldOrigin& origin,
                        const Encoding& encoding) const {
    const auto& filled = layout_.input.filled_columns;
    return is_lossy(encoding, size_of(column.type)) &&
           (origin.needs_full_precision || column.has_new_values ||
            std::ranges::count(filled, column.name, &FilledColumn::column) != 0);
  }

  void feed(std::optional<ColumnId>& from, ColumnId source, ColumnId reason) const {
    if (from.value_or(source) != source) {
      refuse(
          std::format("'{}' shares a collection with arrays of other lengths. Thin all of them "
                      "alike, or drop it.",
                      columns_[reason].name));
    }
    from = source;
  }

  void place_collection(const Schema& schema, FieldId field, ColumnId column) {
    const ColumnId counter = columns_[column].counter.value_or(0);
    // Files number their untyped collections as they come, so only the counter tells which it is.
    if (schema.fields[field].type_name.empty() && !schema.fields[field].parent) {
      FieldNode*& node = untyped_[counter];
      if (node == nullptr) {
        FieldNode made = copy_field(schema, field);
        while (names_.contains(made.field.name)) made.field.name += '_';
        node = &add_top(std::move(made), counter);
      }
      placed_[{&schema, field}] = node;
    }
    feed(place(schema, field, column).lengths, counter, column);
  }

  /// The field of that name, as several files' schemas may have a share in it.
  FieldNode& place(const Schema& schema, FieldId id, ColumnId column) {
    const Field& field = schema.fields[id];
    if (!field.parent) {
      FieldNode*& node = placed_[{&schema, id}];
      if (node != nullptr) return *node;
      const auto same = names_.find(field.name);
      const bool is_shared = same != names_.end() && same->second->schema != nullptr &&
                             same->second->field.type_name == field.type_name;
      node = is_shared ? same->second : &add_top(copy_field(schema, id), column);
      return *node;
    }
    auto& siblings = place(schema, *field.parent, column).children;
    const auto same = std::ranges::find_if(
        siblings, [&](const FieldNode& each) { return each.field.name == field.name; });
    FieldNode& node =
        same != siblings.end() ? *same : siblings.emplace_back(copy_field(schema, id));
    placed_[{&schema, id}] = &node;
    return node;
  }

  void add_projections(const Schema& schema) {
    for (FieldId id = 0; id < schema.fields.size(); ++id) {
      const Field& field = schema.fields[id];
      if (field.parent || !field.source || names_.contains(field.name)) continue;
      if (auto node = project(schema, id)) add_top(std::move(*node), columns_.size() + top_.size());
    }
  }

  /// Nothing, unless all that it shows is written.
  std::optional<FieldNode> project(const Schema& schema, FieldId id) const {
    const auto source = placed_.find({&schema, schema.fields[id].source.value_or(id)});
    if (source == placed_.end()) return {};
    FieldNode node = copy_field(schema, id);
    node.source = source->second;
    for (const FieldId child : schema.fields[id].children) {
      auto inner = project(schema, child);
      if (!inner) return {};
      node.children.push_back(std::move(*inner));
    }
    return node;
  }

  const OutputLayout& layout_;
  const Columns& columns_;
  bool is_compressed_;
  std::list<FieldNode> top_;
  std::map<std::string, FieldNode*> names_;
  std::map<Key, FieldNode*> placed_;
  std::map<ColumnId, FieldNode*> untyped_;
  std::vector<const Schema*> schemas_;
  std::map<ColumnId, ColumnId> totals_;
};

}  // namespace

OutputSchema plan_output(const OutputLayout& layout) {
  for (const Column& column : layout.columns) {
    const auto* origin = dynamic_cast<const FieldOrigin*>(column.origin.get());
    if (origin && origin->holds == Holds::everything) return {*origin->schema, {}};
  }
  return Planner(layout).plan();
}

}  // namespace hepherd::ntuple
