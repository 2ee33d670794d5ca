#include "core/philox.h"

#include <cmath>
#include <numbers>

#include "hepherd/random.h"

namespace hepherd {
namespace {

std::uint32_t low_half(std::uint64_t value) { return static_cast<std::uint32_t>(value); }
std::uint32_t high_half(std::uint64_t value) { return static_cast<std::uint32_t>(value >> 32); }
std::uint64_t join(std::uint32_t low, std::uint32_t high) {
  return std::uint64_t{high} << 32 | low;
}

std::array<std::uint32_t, 4> block(std::uint64_t first, std::uint64_t second, std::uint64_t key) {
  return philox({low_half(first), high_half(first), low_half(second), high_half(second)}, key);
}

}  // namespace

std::array<std::uint32_t, 4> philox(std::array<std::uint32_t, 4> counter, std::uint64_t key) {
  std::uint32_t key0 = low_half(key);
  std::uint32_t key1 = high_half(key);
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * counter[0];
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * counter[2];
    counter = {high_half(second) ^ counter[1] ^ key0, low_half(second),
               high_half(first) ^ counter[3] ^ key1, low_half(first)};
    key0 += 0x9E3779B9;
    key1 += 0xBB67AE85;
  }
  return counter;
}

std::uint64_t fold(std::uint64_t key, std::uint64_t value) {
  // No event draws 2^64 blocks, so these never repeat a block that an event sees.
  const auto bits = block(~std::uint64_t{0}, value, key);
  return join(bits[0], bits[1]);
}

std::uint64_t fold(std::uint64_t key, std::string_view text) {
  for (const char letter : text) key = fold(key, static_cast<unsigned char>(letter));
  return fold(key, text.size());
}

std::uint64_t Random::bits() {
  std::uint64_t next = spare_;
  if (drawn_ % 2 == 0) {
    const auto words = block(drawn_ / 2, event_, key_);
    next = join(words[0], words[1]);
    spare_ = join(words[2], words[3]);
  }
  ++drawn_;
  return next;
}

double Random::uniform() { return (static_cast<double>(bits() >> 12) + 0.5) * 0x1p-52; }

double Random::normal(double mean, double sigma) {
  const double radius = std::sqrt(-2 * std::log(uniform()));
  return mean + sigma * radius * std::cos(2 * std::numbers::pi * uniform());
}

}  // namespace hepherd
