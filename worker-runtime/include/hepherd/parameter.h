#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace hepherd {

/// A value from a step's `parameters`.
struct Parameter {
  enum class Kind : std::uint8_t { nothing, truth, whole, real, text, list, mapping };

  Kind kind = Kind::nothing;
  /// Holds every 64-bit integer exactly.
  long double number = 0;
  /// A number or truth value has its spelling here, as YAML reads `2024` as a number.
  std::string text{};
  std::vector<Parameter> items{};
  /// A mapping has one for each item.
  std::vector<std::string> keys{};

  /// Nothing unless the value is a `T`: a truth value, a number, a string, or a vector of such.
  template <class T>
  std::optional<T> as() const {
    const bool is_number = kind == Kind::whole || kind == Kind::real;
    if constexpr (std::is_same_v<T, bool>) {
      if (kind == Kind::truth) return number != 0;
    } else if constexpr (std::is_integral_v<T>) {
      if (is_number && std::trunc(number) == number && std::numeric_limits<T>::min() <= number &&
          number <= std::numeric_limits<T>::max()) {
        return static_cast<T>(number);
      }
    } else if constexpr (std::is_floating_point_v<T>) {
      if (is_number) return static_cast<T>(number);
    } else if constexpr (std::is_same_v<T, std::string>) {
      if (is_number || kind == Kind::truth || kind == Kind::text) return text;
    } else {
      T values;
      for (const Parameter& item : items) {
        const auto value = item.as<typename T::value_type>();
        if (!value) return std::nullopt;
        values.push_back(*value);
      }
      if (kind == Kind::list) return values;
    }
    return std::nullopt;
  }

  template <class T>
  static std::string describe() {
    if constexpr (std::is_same_v<T, bool>) {
      return "true or false";
    } else if constexpr (std::is_integral_v<T>) {
      return "a whole number from " + std::to_string(std::numeric_limits<T>::min()) + " to " +
             std::to_string(std::numeric_limits<T>::max());
    } else if constexpr (std::is_floating_point_v<T>) {
      return "a number";
    } else if constexpr (std::is_same_v<T, std::string>) {
      return "text";
    } else {
      return "a list in which each item is " + describe<typename T::value_type>();
    }
  }
};

}  // namespace hepherd
