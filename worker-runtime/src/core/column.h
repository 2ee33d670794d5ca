#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hepherd/tokens.h"

namespace hepherd {

std::size_t size_of(Type type);
std::string_view name_of(Type type);
bool is_integer(Type type);

/// Calls `visitor` with a zero of the C++ type that stands for a numeric `type`.
template <class Visitor>
decltype(auto) visit_type(Type type, const Visitor& visitor) {
  // clang-format off
  switch (type) {
    case Type::boolean: return visitor(bool{});
    case Type::int8: return visitor(std::int8_t{});
    case Type::uint8: return visitor(std::uint8_t{});
    case Type::int16: return visitor(std::int16_t{});
    case Type::uint16: return visitor(std::uint16_t{});
    case Type::int32: return visitor(std::int32_t{});
    case Type::uint32: return visitor(std::uint32_t{});
    case Type::int64: return visitor(std::int64_t{});
    case Type::uint64: return visitor(std::uint64_t{});
    case Type::float32: return visitor(float{});
    default: return visitor(double{});
  }
  // clang-format on
}

/// A position in a list of columns.
using ColumnId = std::size_t;

/// An entry of a column holds one unit, or as many as its counter says. A unit is one value, or a
/// block of them with a fixed `shape`.
struct Column {
  std::string name{};
  Type type = Type::unsupported;
  std::optional<ColumnId> counter{};
  std::vector<std::uint32_t> shape{};
  /// How the bytes lie where they come from. They keep this order until they are sealed.
  std::endian byte_order = std::endian::native;
  /// Empty for a defined column.
  std::optional<std::string> title{};
  /// The input's name for the value inside the column, where that is not `name`.
  std::optional<std::string> leaf_name{};
  /// For objects, their C++ type; for unsupported columns, what they hold.
  std::string type_name{};
  /// A new array, whose step fills its counter too.
  bool sets_counter = false;
  std::size_t object_bytes = 0;
  void (*destroy_object)(void*) = nullptr;

  bool is_array() const { return counter || !shape.empty(); }
  bool is_whole_number() const { return is_integer(type) && !is_array(); }
  std::size_t values_per_unit() const;
  std::size_t unit_bytes() const;
};

using Columns = std::vector<Column>;

/// As users see it: `float32[nMuon]`, `int32[3]`.
std::string describe_type(const Column& column, const Columns& all);

}  // namespace hepherd
