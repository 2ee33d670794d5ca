#include "core/stand_in.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/bytes.h"
#include "core/names.h"

namespace hepherd {

const MissingColumn* find_stand_in(const Input& input, const std::string& column) {
  const auto& all = input.missing_columns;
  auto found = std::ranges::find(all, column, &MissingColumn::pattern);
  if (found == all.end()) {
    found =
        std::ranges::find_if(all, [&](const auto& each) { return matches(each.pattern, column); });
  }
  return found == all.end() ? nullptr : &*found;
}

Type natural_type(const MissingColumn& stand_in) {
  if (stand_in.text == "true" || stand_in.text == "false") return Type::boolean;
  if (stand_in.text.find_first_of(".eE") != std::string::npos) return Type::float64;
  return std::abs(stand_in.value) <= std::numeric_limits<std::int32_t>::max() ? Type::int32
                                                                              : Type::int64;
}

std::optional<std::vector<std::byte>> stored_value(const MissingColumn& stand_in,
                                                   const Column& column) {
  const long double value = stand_in.value;
  std::vector<std::byte> bytes(size_of(column.type));
  const bool fits = visit_type(column.type, [&]<class T>(T) {
    if (value < std::numeric_limits<T>::lowest() || value > std::numeric_limits<T>::max())
      return false;
    store(bytes.data(), static_cast<T>(value));
    return std::is_floating_point_v<T> || value == std::trunc(value);
  });
  if (column.byte_order != std::endian::native) std::ranges::reverse(bytes);
  return fits ? std::optional(bytes) : std::nullopt;
}

}  // namespace hepherd
