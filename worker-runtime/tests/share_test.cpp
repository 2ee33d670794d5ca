#include "core/share.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace hepherd {
namespace {

Survey survey_of(const std::vector<std::uint64_t>& sizes, std::uint64_t cluster) {
  Survey input;
  for (const std::uint64_t size : sizes) {
    Segment segment{.entries = {input.entries.end, input.entries.end + size}};
    for (std::uint64_t end = 0; end < size;) {
      end = std::min(end + cluster, size);
      segment.cluster_ends.push_back(segment.entries.begin + end);
    }
    input.entries.end += size;
    input.segments.push_back(segment);
  }
  input.job_entries = input.entries;
  return input;
}

TEST(Share, PartsCoverEachEntryOnceAndEachFileHasOneCarrier) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int trial = 0; trial < 3000; ++trial) {
    std::vector<std::uint64_t> sizes(1 + random() % 6);
    for (auto& size : sizes) size = random() % 3 == 0 ? 0 : random() % (trial % 2 ? 10 : 1000);
    Survey whole = survey_of(sizes, 1 + random() % 100);
    if (random() % 2) whole.entries.end = random() % (whole.entries.end + 1);
    if (random() % 2) whole.entries.begin = random() % (whole.entries.end + 1);
    const std::size_t count = 1 + random() % 12;

    std::uint64_t next = whole.entries.begin;
    std::vector<std::size_t> carriers;  // for each file, in the order that the parts carry them
    for (std::size_t index = 0; index < count; ++index) {
      Survey part = whole;
      take_share(part, {.tasks = count, .part = index});
      ASSERT_EQ(part.entries.begin, next);
      ASSERT_LE(part.entries.begin, part.entries.end);
      const std::uint64_t even = whole.entries.size() / count;
      ASSERT_LE(part.entries.size(), even + even / 5 + 1);
      next = part.entries.end;
      for (std::size_t file = 0; file < sizes.size(); ++file) {
        if (part.segments[file].is_carried()) carriers.push_back(file);
      }
    }
    ASSERT_EQ(next, whole.entries.end);
    ASSERT_EQ(carriers.size(), sizes.size());
    for (std::size_t file = 0; file < sizes.size(); ++file) ASSERT_EQ(carriers[file], file);
  }
}

TEST(Share, ABoundaryMovesToANearFileOrElseANearCluster) {
  EXPECT_EQ(share_of(survey_of({1080, 920}, 10), 0, 2).end, 1080);
  EXPECT_EQ(share_of(survey_of({2000}, 330), 0, 2).end, 990);
  EXPECT_EQ(share_of(survey_of({2000}, 700), 0, 2).end, 1000);
}

TEST(Share, HugeInputsDoNotOverflow) {
  const std::uint64_t entries = std::uint64_t{1} << 63;
  const Range last = share_of(survey_of({entries}, entries), 999, 1000);
  EXPECT_EQ(last, (Range{entries - entries / 1000, entries}));
}

}  // namespace
}  // namespace hepherd
