#include "core/cross_section.h"

#include <gtest/gtest.h>

#include <array>

namespace hepherd {
namespace {

TEST(CrossSection, HitOrMissGivesTheTrueValueWithAnHonestError) {
  constexpr int jobs = 400;
  Random random(1);
  double squared_pulls = 0;
  for (int job = 0; job < jobs; ++job) {
    random.start_event(std::uint64_t(job));
    std::array<double, CrossSection::sums> sums{};
    for (int event = 0; event < 500; ++event) {
      double trials = 1;
      while (random.uniform() > 0.25) ++trials;
      CrossSection::add(sums, {.picobarns = random.uniform(20, 60), .trials = trials});
    }
    squared_pulls +=
        std::pow((CrossSection::value_pb(sums) - 10) / CrossSection::error_pb(sums), 2);
  }
  EXPECT_NEAR(squared_pulls / jobs, 1, 0.2);
}

TEST(CrossSection, NoEventGivesZero) {
  const std::array<double, CrossSection::sums> sums{};
  EXPECT_EQ(CrossSection::value_pb(sums), 0);
  EXPECT_EQ(CrossSection::error_pb(sums), 0);
}

}  // namespace
}  // namespace hepherd
