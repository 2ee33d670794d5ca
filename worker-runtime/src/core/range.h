#pragma once

#include <cstdint>

namespace hepherd {

/// A half-open run of entries.
struct Range {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  std::uint64_t size() const { return end - begin; }
  bool empty() const { return begin >= end; }
  bool contains(std::uint64_t entry) const { return begin <= entry && entry < end; }
  bool operator==(const Range&) const = default;
};

}  // namespace hepherd
