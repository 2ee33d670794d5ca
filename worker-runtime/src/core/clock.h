#pragma once

#include <chrono>

namespace hepherd {

/// Seconds from an arbitrary start; never goes back.
inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace hepherd
