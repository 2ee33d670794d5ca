#include "core/lumi_set.h"

#include <gtest/gtest.h>

#include <set>

#include "dice.h"

namespace hepherd {
namespace {

TEST(LumiSet, HoldsExactlyWhatWasAddedInTheFewestSpans) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Dice dice(seed);
    LumiSet lumis;
    std::set<std::pair<std::uint64_t, std::uint64_t>> plain;
    for (int i = 0; i < 15; ++i) {
      const std::uint64_t first = dice.roll(0, 40);
      const LumiSpan span{dice.roll(1, 3), first, first + dice.roll(0, 8)};
      lumis.add(span);
      for (auto lumi = span.first; lumi <= span.last; ++lumi) plain.emplace(span.run, lumi);
    }
    std::size_t starts = 0;
    for (std::uint64_t run = 0; run < 5; ++run) {
      for (std::uint64_t lumi = 0; lumi < 55; ++lumi) {
        ASSERT_EQ(lumis.contains(run, lumi), plain.contains({run, lumi})) << seed;
        starts += plain.contains({run, lumi}) && !plain.contains({run, lumi - 1});
      }
    }
    ASSERT_EQ(lumis.spans().size(), starts) << seed;
  }
}

}  // namespace
}  // namespace hepherd
