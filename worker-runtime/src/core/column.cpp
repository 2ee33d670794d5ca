#include "core/column.h"

#include <array>
#include <functional>
#include <numeric>

namespace hepherd {

std::size_t size_of(Type type) {
  return visit_type(type, [](auto zero) { return sizeof zero; });
}

std::string_view name_of(Type type) {
  constexpr std::array names{"bool",    "int8",   "uint8",      "int16",  "uint16",
                             "int32",   "uint32", "int64",      "uint64", "float32",
                             "float64", "object", "unsupported"};
  return names.at(static_cast<std::size_t>(type));
}

bool is_integer(Type type) { return Type::int8 <= type && type <= Type::uint64; }

std::size_t Column::values_per_unit() const {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{});
}

std::size_t Column::unit_bytes() const {
  return type == Type::object ? object_bytes : size_of(type) * values_per_unit();
}

std::string describe_type(const Column& column, const Columns& all) {
  if (column.type == Type::unsupported) return column.type_name;
  if (column.is_text) return column.lengths ? "string[]" : "string";
  std::string text(name_of(column.type));
  if (const auto id = column.counter) text += all[*id].is_hidden ? "[]" : "[" + all[*id].name + "]";
  if (column.lengths) text += "[]";
  for (const auto length : column.shape) text += "[" + std::to_string(length) + "]";
  return text;
}

}  // namespace hepherd
