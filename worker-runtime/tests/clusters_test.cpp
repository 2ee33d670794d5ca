#include <gtest/gtest.h>

#include "core/bytes.h"
#include "dice.h"
#include "engine/cluster_packer.h"

namespace hepherd {
namespace {

/// Entry e has `id` = e, `n` = e % 5, and `x` = n copies of e.
class CountingSource final : public Reader {
 public:
  const Columns& columns() const { return columns_; }
  Bytes read(ColumnId column, Range range, Offsets) override {
    values_.clear();
    for (auto entry = std::uint32_t(range.begin); entry < range.end; ++entry) {
      values_.insert(values_.end(), column == 2 ? entry % 5 : 1, column == 1 ? entry % 5 : entry);
    }
    return std::as_bytes(std::span(values_));
  }

 private:
  Columns columns_{{.name = "id", .type = Type::uint32},
                   {.name = "n", .type = Type::uint32},
                   {.name = "x", .type = Type::uint32, .counter = 1}};
  std::vector<std::uint32_t> values_;
};

using Values = std::vector<std::uint32_t>;

Values next_values(ClusterReader& reader) {
  Values values;
  for (const Bytes part : reader.next_column()) {
    for (std::size_t i = 0; i < part.size(); i += 4)
      values.push_back(load<std::uint32_t>(&part[i]));
  }
  return values;
}

bool is_kept(std::uint64_t entry) { return entry % 3 != 0 && entry % 200 < 150; }

/// The ids in each cluster, when the input comes in ranges of random sizes.
std::vector<Values> pack(std::uint64_t seed, ClusterLimits limits) {
  Dice dice(seed);
  CountingSource source;
  Batch batch(source, source.columns().size(), source.columns());
  const PieceLayout layout(PieceLayout::fields_of(source.columns()));
  PieceWriter writer(layout, {0, 1, 2});
  Arena arena;
  Leases leases(arena);
  ClusterPacker packer(layout, limits);
  std::vector<HeldSlices> clusters;
  for (Range range; range.end < 1000;) {
    range = {range.end, std::min<std::uint64_t>(1000, range.end + dice.roll(1, 1 + seed * 10))};
    batch.reset(range);
    Rows rows;
    for (std::uint32_t row = 0; row < range.size(); ++row) {
      if (is_kept(range.begin + row)) rows.push_back(row);
    }
    if (rows.empty()) continue;
    const Lease lease = leases.take(writer.select(batch, rows));
    writer.begin(leases.view(lease).data());
    for (const ColumnId column : {2, 0, 1}) writer.copy(column, batch.stored(column));
    const auto count = std::uint32_t(rows.size());
    std::ranges::move(packer.add({lease, {leases.view(lease).data(), count, 0, count}}),
                      std::back_inserter(clusters));
  }
  if (!packer.open().empty()) clusters.push_back(packer.flush());

  std::vector<Values> ids;
  for (const HeldSlices& cluster : clusters) {
    std::vector<PieceSlice> slices;
    for (const HeldSlice& held : cluster) slices.push_back(held.slice);
    ClusterReader from_start(layout, slices, 0);
    ids.push_back(next_values(from_start));
    Values xs;
    Values offsets{0};
    for (const auto id : ids.back()) {
      xs.insert(xs.end(), id % 5, id);
      offsets.push_back(std::uint32_t(xs.size()));
    }
    ClusterReader from_last(layout, slices, 2);
    EXPECT_EQ(next_values(from_last), xs);
    EXPECT_TRUE(std::ranges::equal(from_last.table(0), offsets));
  }
  return ids;
}

TEST(Clusters, HoldTheKeptEntriesAndEndWhereTheLimitsSayWhateverTheRanges) {
  for (const ClusterLimits limits : {ClusterLimits{500, 1000}, {100'000, 37}, {1, 1000}}) {
    std::vector<Values> expected(1);
    std::uint64_t bytes = 0;
    for (std::uint32_t entry = 0; entry < 1000; ++entry) {
      if (!is_kept(entry)) continue;
      if (bytes >= limits.bytes || expected.back().size() == limits.entries) {
        expected.emplace_back();
        bytes = 0;
      }
      expected.back().push_back(entry);
      bytes += 8 + 4 * (entry % 5);
    }
    for (std::uint64_t seed = 0; seed < 40; ++seed) ASSERT_EQ(pack(seed, limits), expected) << seed;
  }
}

}  // namespace
}  // namespace hepherd
