#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "process/arena.h"

namespace hepherd {

/// An extent that is free again once nothing holds it.
using Lease = std::shared_ptr<const Extent>;

/// Hands out the arena, lowest addresses first, so that the same few pages are used over and over.
/// Only the supervisor does this, so no lock is needed, and none can be left held.
class Leases {
 public:
  /// The arena must outlive this, and this its leases.
  explicit Leases(Arena& arena) : arena_(arena) {}

  /// What a lease of `size` takes up: whole cache lines.
  static std::uint64_t room_for(std::uint64_t size) { return (size | 63) + 1; }

  Lease take(std::uint64_t size);
  std::span<std::byte> view(const Lease& lease) const { return arena_.view(*lease); }
  std::uint64_t leased_bytes() const { return leased_bytes_; }

 private:
  void give_back(std::uint64_t offset, std::uint64_t size);

  Arena& arena_;
  /// Sizes by offset; all from `end_` on is free too.
  std::map<std::uint64_t, std::uint64_t> gaps_;
  std::uint64_t end_ = 0;
  std::uint64_t leased_bytes_ = 0;
};

}  // namespace hepherd
