#pragma once

#include <Pythia8/Basics.h>

#include <array>
#include <bit>
#include <cstdint>

namespace hepherd::pythia {

using Seed = std::array<std::uint64_t, 4>;

/// xoshiro256++, which starts anew for each event at no cost. Pythia's own engine has only 9e8
/// seeds, so large samples would repeat events.
class Engine : public Pythia8::RndmEngine {
 public:
  /// `seed` must be random bits.
  void start(const Seed& seed) { state_ = seed; }

  /// Never 0 or 1.
  double flat() override {
    auto& [a, b, c, d] = state_;
    const std::uint64_t bits = std::rotl(a + d, 23) + a;
    const std::uint64_t shifted = b << 17;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = std::rotl(d, 45);
    return static_cast<double>(static_cast<std::int64_t>(bits >> 11 | 1)) * 0x1p-53;
  }

 private:
  // Initialisation draws from this, so it is the same in every job, thread and node.
  Seed state_{0x243f6a8885a308d3, 0x13198a2e03707344, 0xa4093822299f31d0, 0x082efa98ec4e6c89};
};

}  // namespace hepherd::pythia
