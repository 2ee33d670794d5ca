#include "core/conversion.h"

#include <limits>
#include <utility>

namespace hepherd {
namespace {

template <class From, class To>
bool convert(const void* from, std::size_t count, void* to) {
  // A file's bool may be any byte.
  using Stored = std::conditional_t<std::is_same_v<From, bool>, std::uint8_t, From>;
  bool fits = true;
  for (std::size_t i = 0; i < count; ++i) {
    const auto value = static_cast<From>(static_cast<const Stored*>(from)[i]);
    if constexpr (std::is_integral_v<To> && !std::is_same_v<From, To>) {
      fits &= std::cmp_less_equal(+std::numeric_limits<To>::min(), +value) &&
              std::cmp_less_equal(+value, +std::numeric_limits<To>::max());
    }
    static_cast<To*>(to)[i] = static_cast<To>(+value);
  }
  return fits;
}

}  // namespace

Conversion conversion(Type from, Type to) {
  return visit_type(from, [&]<class From>(From) {
    return visit_type(to, []<class To>(To) -> Conversion {
      if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
        return nullptr;
      } else {
        return convert<From, To>;
      }
    });
  });
}

}  // namespace hepherd
