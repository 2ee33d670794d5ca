#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "dice.h"
#include "engine/range_ledger.h"
#include "engine/range_sizer.h"
#include "engine/reorder_buffer.h"

namespace hepherd {
namespace {

TEST(Ledger, EveryEntryIsFinishedOnceAndLeavesInOrderWhateverIsLost) {
  for (std::uint64_t seed = 0; seed < 500; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const Range all{dice.roll(0, 50), dice.roll(50, 400)};
    const std::size_t workers = dice.roll(1, 6);
    RangeLedger ledger(all, dice.one_in(2) ? workers : 0);
    ReorderBuffer<Range> order(all.begin);
    const auto cut = [&](Range open) { return std::min(open.end, open.begin + dice.roll(1, 30)); };
    std::vector<std::optional<Claim>> held(workers);
    std::vector<std::uint64_t> left;

    for (int turn = 0; order.next_entry() < all.end; ++turn) {
      ASSERT_LT(turn, 100'000) << "entries were lost";
      const std::size_t worker = dice.roll(0, workers - 1);
      auto& claim = held[worker];
      if (!claim) {
        const auto offer = ledger.offer(worker, cut);
        if (!offer || dice.one_in(5)) continue;  // no credit
        ledger.take(*offer);
        claim = offer;
        continue;
      }
      const Range range = claim->range;
      const Range done{range.begin, dice.one_in(2) ? range.end : dice.roll(range.begin, range.end)};
      ledger.give_back(worker, {{done.end, range.end}});
      claim.reset();
      if (!done.empty()) order.add(done, done);
      for (; const Range* next = order.front(); order.pop()) {
        for (auto entry = next->begin; entry < next->end; ++entry) left.push_back(entry);
      }
    }
    std::vector<std::uint64_t> expected(all.size());
    std::iota(expected.begin(), expected.end(), all.begin);
    ASSERT_EQ(left, expected);
    for (std::size_t worker = 0; worker < workers; ++worker) {
      ASSERT_FALSE(held[worker] || ledger.offer(worker, cut));
    }
  }
}

TEST(Ledger, RoundRobinDealsInTurnWhoeverAsks) {
  RangeLedger ledger({0, 100}, 3);
  const auto ten = [](Range open) { return std::min(open.end, open.begin + 10); };
  for (const std::uint64_t begin : {10, 40, 70}) {
    const Claim claim = ledger.offer(1, ten).value_or(Claim{});
    EXPECT_EQ(claim.range, (Range{begin, begin + 10}));
    ledger.take(claim);
  }
  EXPECT_FALSE(ledger.offer(1, ten));
  EXPECT_EQ(ledger.offer(0, ten).value_or(Claim{}).range, (Range{0, 10}));
}

TEST(ReorderBuffer, RefusesExactlyTheRangesThatRepeatAnEntry) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Dice dice(seed);
    ReorderBuffer<int> order(0);
    std::vector<bool> seen(70);
    for (int i = 0; i < 40; ++i) {
      const std::uint64_t begin = dice.roll(0, 60);
      const Range range{begin, begin + dice.roll(1, 5)};
      const auto first = seen.begin() + long(range.begin);
      if (std::count(first, first + long(range.size()), true) != 0) {
        ASSERT_THROW(order.add(range, 0), std::logic_error);
        continue;
      }
      order.add(range, 0);
      std::fill_n(first, range.size(), true);
      while (order.front()) order.pop();
      ASSERT_EQ(order.next_entry(), std::uint64_t(std::ranges::find(seen, false) - seen.begin()));
    }
  }
}

Plan plan_with_clusters_of(std::uint64_t size, std::uint64_t entries) {
  Plan plan;
  plan.input.entries = {0, entries};
  plan.input.segments = {{.entries = plan.input.entries, .bytes_per_entry = 1000}};
  for (auto end = size; end <= entries; end += size)
    plan.input.segments[0].cluster_ends.push_back(end);
  return plan;
}

TEST(RangeSizer, CheapStepsGetWholeClusters) {
  const Plan plan = plan_with_clusters_of(5000, 200'000);
  RangeSizer sizer(plan, 4);
  for (std::uint64_t begin = 0; begin < plan.input.entries.end;) {
    const std::uint64_t end = sizer.cut({begin, plan.input.entries.end});
    ASSERT_EQ(end % 5000, 0U);
    sizer.observe(end - begin, 0.001, 0.05, 1'000'000);
    begin = end;
  }
}

TEST(RangeSizer, SlowStepsCutInsideAClusterAndShrinkTowardTheEnd) {
  const Plan plan = plan_with_clusters_of(5000, 5000);
  RangeSizer sizer(plan, 4);
  sizer.observe(250, 0.25, 0.0001, 0);
  EXPECT_EQ(sizer.cut({1000, 5000}), 1100U);
  EXPECT_EQ(sizer.cut({4920, 5000}), 4930U);
}

TEST(RangeSizer, ARangeNeverSpansFiles) {
  Plan plan;
  plan.input.entries = {0, 30};
  plan.input.segments = {{.entries = {0, 3}}, {.entries = {3, 3}}, {.entries = {3, 30}}};
  RangeSizer sizer(plan, 1);
  sizer.observe(1000, 1e-6, 1e-6, 0);
  EXPECT_EQ(sizer.cut({0, 30}), 3U);
  EXPECT_EQ(sizer.cut({3, 30}), 30U);
}

}  // namespace
}  // namespace hepherd
