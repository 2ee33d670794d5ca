#include "engine/payload_ledger.h"

#include <gtest/gtest.h>

namespace hepherd {
namespace {

using enum PayloadLedger::Urgency;
constexpr std::uint64_t large = PayloadLedger::small_bytes;

class PayloadSharing : public testing::Test {
 protected:
  template <class Kind>
  bool gets(std::size_t seat, std::uint64_t next_entry = 0, PayloadLedger::Urgency urgency = none) {
    const auto answer = ledger.answer(seat, next_entry, urgency);
    return answer && std::holds_alternative<Kind>(*answer);
  }

  /// Writes one page, so that the arena's size counts the payloads.
  void load(std::size_t seat, std::uint64_t size = large) {
    const std::byte mark{1};
    arena.write(ledger.make_room(seat, size).offset + size / 2, {&mark, 1});
    ledger.loaded(seat);
  }

  /// The seat asks at entry 100 × `interval`, and must be the one to load.
  void take(std::size_t seat, std::size_t interval, std::uint64_t size = large) {
    ledger.want(seat, {{0, interval}, 100 * interval});
    ASSERT_TRUE(gets<message::LoadPayload>(seat));
    load(seat, size);
  }

  Arena arena;
  PayloadLedger ledger{arena, 2};
};

TEST_F(PayloadSharing, OneSeatLoadsAndTheOthersWaitForIt) {
  ledger.want(0, {{0, 0}, 0});
  ledger.want(1, {{0, 0}, 5});
  EXPECT_FALSE(ledger.answer(1, 0, none));
  EXPECT_TRUE(gets<message::LoadPayload>(0));
  EXPECT_FALSE(ledger.answer(1, 0, stuck));
  load(0);
  EXPECT_TRUE(gets<message::PayloadReady>(1));
  EXPECT_EQ(ledger.loads(), (std::vector<std::uint64_t>{1, 0}));
}

TEST_F(PayloadSharing, ALostLoaderLeavesNothingAndAnotherTakesOver) {
  ledger.want(0, {{0, 0}, 0});
  ASSERT_TRUE(gets<message::LoadPayload>(0));
  ledger.want(1, {{0, 0}, 5});
  arena.write(ledger.make_room(0, large).offset, std::as_bytes(std::span("half")));
  ledger.release(0, 0);
  EXPECT_EQ(arena.resident_bytes(), 0U);
  EXPECT_TRUE(gets<message::LoadPayload>(1));
}

TEST_F(PayloadSharing, AThirdWaitsUntilTheJobHasPassedTheFirst) {
  take(0, 0);
  const std::uint64_t one = arena.resident_bytes();
  take(1, 1);
  ledger.want(2, {{0, 2}, 200});
  EXPECT_FALSE(ledger.answer(2, 0, oldest));
  ledger.release(0, 50);  // entries 50 to 99 may still need the first
  EXPECT_FALSE(ledger.answer(2, 50, none));
  EXPECT_EQ(arena.resident_bytes(), 2 * one);
  EXPECT_TRUE(gets<message::LoadPayload>(2, 100));
  EXPECT_EQ(arena.resident_bytes(), one);
}

TEST_F(PayloadSharing, OneIsLeftOnceTheJobHasGoneOn) {
  take(0, 0);
  const std::uint64_t one = arena.resident_bytes();
  take(0, 1);
  ledger.release(0, 150);
  EXPECT_EQ(arena.resident_bytes(), one);
  ledger.want(0, {{0, 1}, 150});
  EXPECT_TRUE(gets<message::PayloadReady>(0, 150));
}

TEST_F(PayloadSharing, TwoThatAlternateBothStay) {
  take(0, 0);
  take(0, 1);
  for (std::uint64_t entry = 102; entry < 120; ++entry) {
    ledger.want(0, {{0, entry % 2}, entry});
    EXPECT_TRUE(gets<message::PayloadReady>(0, entry));
    ledger.release(0, entry + 1);
  }
}

TEST_F(PayloadSharing, SeatsThatWaitForEachOtherGoOn) {
  take(0, 1);
  take(1, 2);
  ledger.want(2, {{0, 0}, 0});
  EXPECT_FALSE(ledger.answer(2, 0, oldest));
  EXPECT_TRUE(gets<message::LoadPayload>(2, 0, stuck));
}

TEST_F(PayloadSharing, SmallOnesAllStay) {
  for (std::size_t interval = 0; interval < 20; ++interval) {
    take(0, interval, 1000);
    ledger.release(0, 100 * interval + 100);
  }
  ledger.want(0, {{0, 0}, 5000});
  EXPECT_TRUE(gets<message::PayloadReady>(0, 5000));
}

}  // namespace
}  // namespace hepherd
