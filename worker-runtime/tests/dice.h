#pragma once

#include <cstdint>
#include <random>

namespace hepherd {

/// Seeded choices for property tests.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  /// From `low` to `high`, both included.
  std::uint64_t roll(std::uint64_t low, std::uint64_t high) {
    return low + engine_() % (high - low + 1);
  }
  bool one_in(std::uint64_t chances) { return roll(1, chances) == 1; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace hepherd
