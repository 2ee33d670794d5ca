#include "engine/leases.h"

#include <algorithm>

namespace hepherd {

Lease Leases::take(std::uint64_t size) {
  const std::uint64_t room = room_for(size);
  std::uint64_t offset = end_;
  const auto gap = std::ranges::find_if(gaps_, [&](auto free) { return free.second >= room; });
  if (gap == gaps_.end()) {
    arena_.grow_to(end_ + room);
    end_ += room;
  } else {
    offset = gap->first;
    if (gap->second > room) gaps_.emplace(offset + room, gap->second - room);
    gaps_.erase(gap);
  }
  leased_bytes_ += room;
  return {new Extent{offset, size}, [this, room](const Extent* extent) {
            give_back(extent->offset, room);
            delete extent;
          }};
}

void Leases::give_back(std::uint64_t offset, std::uint64_t size) {
  leased_bytes_ -= size;
  if (const auto after = gaps_.find(offset + size); after != gaps_.end()) {
    size += after->second;
    gaps_.erase(after);
  }
  if (auto before = gaps_.lower_bound(offset); before != gaps_.begin()) {
    --before;
    if (before->first + before->second == offset) {
      offset = before->first;
      size += before->second;
      gaps_.erase(before);
    }
  }
  if (offset + size == end_) {
    end_ = offset;
  } else {
    gaps_.emplace(offset, size);
  }
}

}  // namespace hepherd
