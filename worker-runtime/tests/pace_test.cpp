#include "engine/pace.h"

#include <gtest/gtest.h>

namespace hepherd {
namespace {

/// The seconds of a call, once the pace has settled on a processor with these costs.
double settled_seconds(double call_seconds, double event_seconds, std::optional<double> timeout) {
  Pace pace(timeout);
  double seconds = 0;
  for (int range = 0; range < 20; ++range) {
    pace.start_range();
    seconds = call_seconds + pace.rows() * event_seconds;
    pace.observe(pace.rows(), seconds, call_seconds + event_seconds);
  }
  return seconds;
}

TEST(Pace, CallsGetEnoughEventsToDwarfTheirOwnCost) {
  for (const double call_seconds : {0.001, 0.02, 0.2}) {
    EXPECT_GE(settled_seconds(call_seconds, 1e-4, std::nullopt), 20 * call_seconds);
  }
}

TEST(Pace, SlowEventsNeverMakeACallLong) {
  EXPECT_LE(settled_seconds(0.001, 2, std::nullopt), 10);
  EXPECT_LE(settled_seconds(0.001, 0.1, 1), 0.5);
}

TEST(Pace, StepsThatTakeOneEventStartEachRangeWithOne) {
  Pace pace(std::nullopt);
  for (int i = 0; i < 20; ++i) pace.observe(pace.rows(), 0.001, std::nullopt);
  EXPECT_EQ(pace.rows(), 2048U);
  pace.start_range();
  EXPECT_EQ(pace.rows(), 1U);
}

}  // namespace
}  // namespace hepherd
