#include "process/memory_limit.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

#include "core/clock.h"
#include "process/usage.h"

namespace hepherd {
namespace {

/// Also the least that a worker gets done, however low the limit.
constexpr double shortest_gap_seconds = 0.02;
/// Reading `smaps` walks every page, and may take this share of the time.
constexpr double most_time_share = 0.1;

std::uint64_t faulted_bytes() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::uint64_t>(usage.ru_minflt * ::sysconf(_SC_PAGESIZE));
}

}  // namespace

std::uint64_t parse_own_bytes(std::istream& smaps) {
  std::uint64_t bytes = 0;
  std::uint64_t dirty_bytes = 0;
  for (std::string line; std::getline(smaps, line);) {
    const auto value = [&] { return 1024 * std::stoull(line.substr(line.find(':') + 1)); };
    if (line.starts_with("Private_Dirty:")) dirty_bytes = value();
    if (line.starts_with("Anonymous:")) bytes += std::min<std::uint64_t>(dirty_bytes, value());
    if (line.starts_with("SwapPss:")) bytes += value();
  }
  return bytes;
}

bool MemoryLimit::is_exceeded() {
  const double start = now();
  if (next_look_ == 0) next_look_ = start + shortest_gap_seconds;
  if (own_bytes_ > limit_bytes_ || start < next_look_) return own_bytes_ > limit_bytes_;
  next_look_ = start + shortest_gap_seconds;
  // A copied page shows only as a fault, and a huge one only in the resident size.
  const std::uint64_t faulted = faulted_bytes();
  const std::uint64_t resident = resident_bytes_of(::getpid());
  const std::uint64_t most_growth =
      faulted - faulted_bytes_ + resident - std::min(resident, resident_bytes_);
  if (own_bytes_ + most_growth <= limit_bytes_) return false;

  std::ifstream smaps("/proc/self/smaps");
  own_bytes_ = parse_own_bytes(smaps);
  faulted_bytes_ = faulted;
  resident_bytes_ = resident;
  next_look_ = std::max(next_look_, start + (now() - start) / most_time_share);
  return own_bytes_ > limit_bytes_;
}

}  // namespace hepherd
