#include "io/rntuple/field_origin.h"

#include <algorithm>
#include <format>

namespace hepherd::ntuple {

/// Encodings are left out, as a sink widens one that does not hold the values.
std::string FieldOrigin::signature() const {
  std::string text;
  for (std::optional id = field; id; id = schema->fields[*id].parent) {
    const Field& each = schema->fields[*id];
    std::string type = each.type_name;
    // Versions of ROOT differ in the blanks between brackets.
    std::erase(type, ' ');
    if (type.empty()) type = each.role == Role::record ? "a record" : "a collection";
    text += (text.empty() ? "" : " in ") + type;
    if (each.type_checksum) text += std::format(" (checksum {})", *each.type_checksum);
    if (each.role == Role::streamer) {
      text += std::format(" (streamed, layouts {:x})",
                          checksum_of(std::as_bytes(std::span(schema->streamer_info))));
    }
  }
  return text;
}

bool has_columns(const Schema& schema, FieldId field) {
  const Field& own = schema.fields[field];
  return !own.columns.empty() ||
         std::ranges::any_of(own.children, [&](FieldId id) { return has_columns(schema, id); });
}

std::string path_of(const Schema& schema, FieldId field) {
  const Field& own = schema.fields[field];
  return own.parent ? path_of(schema, *own.parent) + "." + own.name : own.name;
}

}  // namespace hepherd::ntuple
