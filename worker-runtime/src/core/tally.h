#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "core/buffer.h"
#include "core/bytes.h"

namespace hepherd {

/// What events add up to, apart from the streams.
struct Tally {
  /// For each filter step.
  std::vector<std::uint64_t> passed;
  /// The contents of all histograms, one after the other.
  std::vector<double> sums;

  void clear() {
    std::ranges::fill(passed, 0);
    std::ranges::fill(sums, 0);
  }

  std::size_t stored_bytes() const { return (passed.size() + sums.size()) * 8; }

  void store_to(std::byte* to) const {
    to = std::ranges::copy(std::as_bytes(std::span(passed)), to).out;
    std::ranges::copy(std::as_bytes(std::span(sums)), to);
  }

  void add_stored(const std::byte* from) {
    for (std::size_t i = 0; i < passed.size(); ++i) passed[i] += load<std::uint64_t>(from + 8 * i);
    from += 8 * passed.size();
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += load<double>(from + 8 * i);
  }
};

}  // namespace hepherd
