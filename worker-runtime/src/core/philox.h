#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace hepherd {

/// Philox4x32-10 (Salmon et al., SC11). Users' results depend on every bit of this file.
std::array<std::uint32_t, 4> philox(std::array<std::uint32_t, 4> counter, std::uint64_t key);

/// Folds a number or a text into a 64-bit key.
std::uint64_t fold(std::uint64_t key, std::uint64_t value);
std::uint64_t fold(std::uint64_t key, std::string_view text);

}  // namespace hepherd
