#include "engine/leases.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "dice.h"

namespace hepherd {
namespace {

TEST(Leases, NeverOverlapAndAllRoomComesBack) {
  Arena arena;
  Leases leases(arena);
  Dice dice(1);
  std::vector<std::pair<Lease, std::byte>> held;
  for (int i = 0; i < 5000; ++i) {
    if (held.size() < 40 && !dice.one_in(3)) {
      held.emplace_back(leases.take(dice.roll(0, 3000)), std::byte(i));
      std::ranges::fill(leases.view(held.back().first), held.back().second);
    } else if (!held.empty()) {
      const auto chosen = held.begin() + long(dice.roll(0, held.size() - 1));
      ASSERT_EQ(std::ranges::count(leases.view(chosen->first), chosen->second),
                long(chosen->first->size));
      held.erase(chosen);
    }
  }
  EXPECT_LT(arena.resident_bytes(), 2 * 40 * 3000U);
  held.clear();
  EXPECT_EQ(leases.leased_bytes(), 0U);
  EXPECT_EQ(leases.take(1 << 20)->offset, 0U);
}

TEST(Arena, AViewOutlivesGrowthPastTheFirstMapping) {
  Arena arena;
  const std::uint64_t far = std::uint64_t{3} << 30;
  arena.grow_to(far + 1);
  const auto first = arena.view({0, 1});
  first[0] = std::byte{1};
  arena.view({far, 1})[0] = std::byte{2};
  EXPECT_EQ(first[0], std::byte{1});
  EXPECT_EQ(arena.view({far - 1, 2})[1], std::byte{2});
}

}  // namespace
}  // namespace hepherd
