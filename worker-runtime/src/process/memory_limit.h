#pragma once

#include <cstdint>
#include <istream>

namespace hepherd {

/// From the text of `smaps`: the pages that this process alone has, and that ending it would free.
/// That leaves out files' pages and shared mappings, even those that no other process has touched.
std::uint64_t parse_own_bytes(std::istream& smaps);

/// Tells when this process has too much memory of its own. Asking is cheap: it reads `smaps` only
/// when page faults and resident size say that the limit could have been passed.
class MemoryLimit {
 public:
  explicit MemoryLimit(std::uint64_t bytes) : limit_bytes_(bytes) {}

  bool is_exceeded();

 private:
  std::uint64_t limit_bytes_;
  double next_look_ = 0;
  // When `smaps` was last read.
  std::uint64_t own_bytes_ = 0;
  std::uint64_t faulted_bytes_ = 0;
  std::uint64_t resident_bytes_ = 0;
};

}  // namespace hepherd
