#include "hepherd/random.h"

#include <gtest/gtest.h>

#include "core/philox.h"

namespace hepherd {
namespace {

using Words = std::array<std::uint32_t, 4>;

// The known answers that Random123 publishes for philox4x32-10.
TEST(Philox, GivesThePublishedAnswers) {
  EXPECT_EQ(philox({0, 0, 0, 0}, 0), (Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(philox({~0U, ~0U, ~0U, ~0U}, ~0ULL),
            (Words{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
  EXPECT_EQ(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0'a4093822),
            (Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

TEST(Random, AnEventsNumbersDoNotDependOnEarlierEvents) {
  Random fresh(7);
  Random used(7);
  used.start_event(1);
  used.uniform();  // leaves half a block unused
  fresh.start_event(2);
  used.start_event(2);
  for (int i = 0; i < 5; ++i) EXPECT_EQ(fresh.normal(), used.normal());
}

TEST(Random, UniformTakesTheBlocksTop52Bits) {
  Random random(0);
  EXPECT_EQ(random.uniform(), (double(0xe169c58d'6627e8d5 >> 12) + 0.5) / double(1ULL << 52));
  EXPECT_EQ(random.uniform(), (double(0x9b00dbd8'bc57ac4c >> 12) + 0.5) / double(1ULL << 52));
}

TEST(Random, WhereOneNameEndsAndTheNextBeginsMatters) {
  EXPECT_NE(fold(fold(1, "ab"), "c"), fold(fold(1, "a"), "bc"));
}

}  // namespace
}  // namespace hepherd
