#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

// What a processor's constructor gets from `Setup`, keeps, and later shows to an `Event`.
namespace hepherd {

/// The type of a column's values.
enum class Type : std::uint8_t {
  boolean,
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float32,
  float64,
  object,       ///< any C++ value that an expression defined; never written
  unsupported,  ///< in the input, but neither readable nor copyable
};

template <class T>
concept Number = std::is_arithmetic_v<T> && sizeof(T) <= 8;

/// `float` stands for a column of one number an event, and `float[]` for one of arrays.
template <class T>
concept NumberOrArray =
    Number<T> || (std::is_unbounded_array_v<T> && Number<std::remove_extent_t<T>>);

template <Number T>
constexpr Type type_of() {
  if constexpr (std::is_same_v<T, bool>) {
    return Type::boolean;
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? Type::float32 : Type::float64;
  } else {
    const int doublings = sizeof(T) == 8 ? 3 : static_cast<int>(sizeof(T) / 2);
    return static_cast<Type>(1 + 2 * doublings + (std::is_unsigned_v<T> ? 1 : 0));
  }
}

/// A token's place among those of its kind. One that was never assigned has none, and using it is
/// an error.
struct Token {
  std::size_t index = SIZE_MAX;
};

template <NumberOrArray T>
struct Reads : Token {};
template <NumberOrArray T>
struct Writes : Token {};
/// A histogram.
struct Fills : Token {};
/// The step's random numbers.
struct Draws : Token {};
/// A conditions payload, seen as an array of `T`.
template <class T = std::byte>
struct Needs : Token {};
/// A generator's cross-section.
struct Generates : Token {};

}  // namespace hepherd
