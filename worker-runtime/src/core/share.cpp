#include "core/share.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>

namespace hepherd {
namespace {

/// A boundary moves by at most a share over this. Being over 2, it keeps boundaries in order.
constexpr std::uint64_t reaches_in_a_share = 10;

/// Of the `sorted` entries, the one nearest to `entry`, if that is within `reach`.
std::optional<std::uint64_t> nearest(std::span<const std::uint64_t> sorted, std::uint64_t entry,
                                     std::uint64_t reach) {
  const auto first = std::ranges::lower_bound(sorted, entry - reach);
  const auto last = std::ranges::upper_bound(sorted, entry + reach);
  if (first == last) return std::nullopt;
  return *std::ranges::min_element(first, last, {}, [&](std::uint64_t each) {
    return std::max(each, entry) - std::min(each, entry);
  });
}

std::uint64_t start_of(const Survey& input, std::uint64_t index, std::uint64_t count) {
  const Range all = input.job_entries;
  const std::uint64_t share = all.size() / count;
  const std::uint64_t even = all.begin + share * index + std::min(index, all.size() % count);
  if (index == 0 || even == all.end) return even;

  const Segment& segment = segment_at(input.segments, even);
  const std::uint64_t reach = share / reaches_in_a_share;
  const std::array file_ends{segment.entries.begin, segment.entries.end};
  if (input.is_sequential) {
    const bool is_nearer_start = even - file_ends[0] <= file_ends[1] - even;
    return std::clamp(file_ends[is_nearer_start ? 0 : 1], all.begin, all.end);
  }
  return nearest(file_ends, even, reach)
      .value_or(nearest(segment.cluster_ends, even, reach).value_or(even));
}

}  // namespace

Range share_of(const Survey& input, std::size_t index, std::size_t count) {
  return {start_of(input, index, count), start_of(input, index + 1, count)};
}

void take_share(Survey& input, const Split& split) {
  input.job_entries = input.entries;
  if (!split.part) return;
  input.entries = share_of(input, *split.part, split.tasks);
  const bool is_last = *split.part + 1 == split.tasks;
  for (Segment& segment : input.segments) {
    // A file before `first_event` starts with the job, and no entry follows an empty last file.
    const std::uint64_t start = std::max(segment.entries.begin, input.job_entries.begin);
    segment.start_is_here = start < input.job_entries.end ? input.entries.contains(start) : is_last;
  }
}

}  // namespace hepherd
