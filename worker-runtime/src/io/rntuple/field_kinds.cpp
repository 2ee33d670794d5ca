#include "io/rntuple/field_kinds.h"

#include <algorithm>

#include "io/rntuple/page_codec.h"

namespace hepherd::ntuple {
namespace {

/// A level's items are counted in 32 bits.
constexpr std::uint64_t most_repetitions = std::uint64_t{1} << 28;
constexpr std::size_t most_alternatives = 125;

bool indexes(const Schema& schema, const Representations& column) {
  return std::ranges::all_of(column, [&](PhysicalId id) {
    const Encoding& encoding = schema.columns[id].encoding;
    const bool is_narrow =
        encoding.element == Element::index32 || encoding.element == Element::split_index32;
    return is_index(encoding.element) && encoding.bits == (is_narrow ? 32 : 64);
  });
}

bool selects(const Schema& schema, const Representations& column) {
  return std::ranges::all_of(column, [&](PhysicalId id) {
    return schema.columns[id].encoding == Encoding{Element::selector, 8 * sizeof(Selector)};
  });
}

Kind kind_of_plain(const Schema& schema, FieldId id) {
  const Field& field = schema.fields[id];
  if (field.repetitions == 0 && field.type_name.starts_with("std::array<")) return Kind::unknown;
  if (field.columns.empty()) return field.children.size() == 1 ? Kind::wrapper : Kind::unknown;
  const Type type = value_type(schema, id);
  if (!field.children.empty() || type == Type::unsupported) return Kind::unknown;
  if (field.columns.size() == 1) return Kind::number;
  const bool has_bytes = field.columns.size() == 2 && field.repetitions == 0 &&
                         indexes(schema, field.columns[0]) && size_of(type) == 1;
  if (!has_bytes) return Kind::unknown;
  return field.role == Role::streamer ? Kind::streamed : Kind::text;
}

}  // namespace

Kind kind_of(const Schema& schema, FieldId field) {
  const Field& own = schema.fields[field];
  if (own.repetitions > (own.role == Role::plain ? most_repetitions : 0)) return Kind::unknown;
  switch (own.role) {
    case Role::plain:
    case Role::streamer:
      return kind_of_plain(schema, field);
    case Role::record:
      return own.columns.empty() ? Kind::record : Kind::unknown;
    case Role::collection:
      return own.columns.size() == 1 && indexes(schema, own.columns[0]) && own.children.size() == 1
                 ? Kind::collection
                 : Kind::unknown;
    case Role::variant:
      return own.columns.size() == 1 && selects(schema, own.columns[0]) &&
                     own.children.size() <= most_alternatives
                 ? Kind::variant
                 : Kind::unknown;
    default:
      return Kind::unknown;
  }
}

bool is_known(const Schema& schema, FieldId field) {
  return kind_of(schema, field) != Kind::unknown &&
         std::ranges::all_of(schema.fields[field].children,
                             [&](FieldId child) { return is_known(schema, child); });
}

Type value_type(const Schema& schema, FieldId field) {
  const Field& own = schema.fields[field];
  std::optional<Type> common;
  for (const PhysicalId id : own.columns.back()) {
    Type type = type_of(schema.columns[id].encoding);
    if (type == Type::float32 && own.type_name == "double") type = Type::float64;
    if (common.value_or(type) != type) return Type::unsupported;
    common = type;
  }
  return common.value_or(Type::unsupported);
}

Projections::Projections(const Schema& schema) {
  for (FieldId id = 0; id < schema.fields.size(); ++id) {
    const Field& field = schema.fields[id];
    if (!field.source || !field.children.empty()) continue;
    if (schema.fields.at(*field.source).role == Role::collection) {
      if (!field.parent) cardinalities[*field.source].push_back(id);
      continue;
    }
    std::string name;
    for (std::optional each = id; each; each = schema.fields[*each].parent) {
      const auto parent = schema.fields[*each].parent;
      if (parent && schema.fields[*parent].role != Role::record) continue;
      name.insert(0, schema.fields[*each].name + (name.empty() ? "" : "."));
    }
    of_values[*field.source].push_back(name);
  }
}

}  // namespace hepherd::ntuple
