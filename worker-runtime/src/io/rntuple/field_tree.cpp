#include "io/rntuple/field_tree.h"

#include <algorithm>
#include <map>

#include "io/rntuple/field_origin.h"

namespace hepherd::ntuple {
namespace {

class Numbering {
 public:
  explicit Numbering(std::size_t columns) : result_{{}, std::vector<Feed>(columns)} {}

  void add(std::list<FieldNode>& siblings, std::optional<FieldId> parent) {
    siblings.sort([](const auto& one, const auto& other) { return one.rank < other.rank; });
    for (FieldNode& node : siblings) {
      auto& fields = result_.schema.fields;
      const auto id = static_cast<FieldId>(fields.size());
      ids_[&node] = id;
      fields.push_back(node.field);
      fields[id].parent = parent;
      if (parent) fields[*parent].children.push_back(id);
      if (node.source != nullptr) fields[id].source = ids_.at(node.source);
      if (node.lengths) {
        auto& indexes = result_.feeds[*node.lengths].indexes;
        indexes.push_back(add_column(id, indexes.empty()
                                             ? node.index_encoding
                                             : result_.schema.columns[indexes[0]].encoding));
      }
      if (node.values) result_.feeds[*node.values].values = add_column(id, node.value_encoding);
      if (node.schema != nullptr) note_input(*node.schema, node.field);
      add(node.children, id);
    }
  }

  OutputSchema finish() && { return std::move(result_); }

 private:
  PhysicalId add_column(FieldId field, Encoding encoding) {
    const auto id = static_cast<PhysicalId>(result_.schema.columns.size());
    result_.schema.columns.push_back({encoding, field});
    result_.schema.fields[field].columns.push_back({id});
    return id;
  }

  void note_input(const Schema& input, const Field& field) {
    result_.schema.version = std::min(result_.schema.version, input.version);
    if (field.role == Role::streamer) result_.schema.streamer_info = input.streamer_info;
  }

  OutputSchema result_;
  std::map<const FieldNode*, FieldId> ids_;
};

}  // namespace

FieldNode copy_field(const Schema& schema, FieldId id) {
  FieldNode node{.field = schema.fields[id], .rank = id, .schema = &schema, .id = id};
  if (const auto& columns = node.field.columns; !columns.empty()) {
    node.index_encoding = schema.columns[columns.front()[0]].encoding;
    node.value_encoding = schema.columns[columns.back()[0]].encoding;
  }
  node.field.source.reset();
  node.field.children.clear();
  node.field.columns.clear();
  return node;
}

bool settle_type(FieldNode& node) {
  if (node.schema == nullptr) return true;
  const auto& members = node.schema->fields[node.id].children;
  std::list<FieldNode> empty;
  for (const FieldId id : members) {
    if (!has_columns(*node.schema, id)) empty.push_back(copy_field(*node.schema, id));
  }
  bool is_whole = node.children.size() + empty.size() == members.size();
  if (is_whole) node.children.splice(node.children.end(), empty);
  for (FieldNode& child : node.children) is_whole = settle_type(child) && is_whole;
  if (!is_whole) {
    node.field = {
        .name = node.field.name, .description = node.field.description, .role = node.field.role};
  }
  return is_whole;
}

OutputSchema number_fields(std::list<FieldNode>& top, std::size_t columns) {
  Numbering numbering(columns);
  numbering.add(top, {});
  return std::move(numbering).finish();
}

}  // namespace hepherd::ntuple
