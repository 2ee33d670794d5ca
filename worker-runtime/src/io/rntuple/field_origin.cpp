#include "io/rntuple/field_origin.h"

#include <algorithm>
#include <format>

#include "io/rntuple/page_codec.h"

namespace hepherd::ntuple {

/// Encodings are left out, as a sink widens one that does not hold the values. A join cannot.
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
  if (holds != Holds::everything) return text;
  for (const Representations& column : schema->fields[field].columns) {
    const auto& [element, bits, low, high] = schema->columns[column.front()].encoding;
    text += std::format(" (encoding {}, {} bits, {} to {})", static_cast<int>(element), bits, low,
                        high);
  }
  return text;
}

std::shared_ptr<const Origin> FieldOrigin::widened(const Origin& later) const {
  const auto* other = dynamic_cast<const FieldOrigin*>(&later);
  if (other == nullptr || holds != Holds::values || needs_full_precision) return nullptr;
  const auto encoding_of = [](const FieldOrigin& origin) {
    return origin.schema->columns[origin.schema->fields[origin.field].columns.back()[0]].encoding;
  };
  if (!other->needs_full_precision && round_alike(encoding_of(*this), encoding_of(*other))) {
    return nullptr;
  }
  auto wider = std::make_shared<FieldOrigin>(*this);
  wider->needs_full_precision = true;
  return wider;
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
