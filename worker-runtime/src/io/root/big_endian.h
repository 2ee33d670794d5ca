#pragma once

#include "core/bytes.h"

namespace hepherd {

template <class T>
T load_big(const std::byte* from) {
  return swapped(load<T>(from));
}

/// Returns the end of what it wrote.
template <class T>
std::byte* store_big(std::byte* to, T value) {
  store(to, swapped(value));
  return to + sizeof value;
}

}  // namespace hepherd
