#include "engine/sequential_input.h"

#include <set>

#include "engine/parcel.h"

namespace hepherd {
namespace {

void count_events(const Job& job, Source& source, Plan& plan) {
  ScanCursor cursor(source);
  const std::uint64_t wanted = job.input.wanted().end;
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < plan.file_events.size() && total < wanted; ++i) {
    try {
      cursor.next(i, wanted - total - 1, 1);
    } catch (const Error& error) {
      if (!job.execution.skip_bad_files || !is_damage(error)) throw;
      plan.input.skipped_files.push_back(
          skipped_rest(plan.input.segments[i].path, as_message(error), cursor.position()));
    }
    plan.file_events[i] = static_cast<std::int64_t>(cursor.position());
    total += cursor.position();
  }
}

}  // namespace

void plan_sequential_input(const Job& job, Source& source, Plan& plan) {
  Survey& input = plan.input;
  std::set<std::string> names;
  input.side_bytes = 0;
  for (const SideText& side : input.side_texts) {
    names.insert(side.name);
    input.side_bytes += side.text.size();
  }
  input.side_objects.assign(names.begin(), names.end());
  plan.file_events.assign(input.segments.size(), Plan::unknown);
  if (job.split.part) count_events(job, source, plan);
  number_entries(job, plan);
}

std::optional<std::size_t> number_entries(const Job& job, Plan& plan) {
  Survey& input = plan.input;
  const Range wanted = job.input.wanted();
  std::optional<std::size_t> open;
  std::uint64_t end = 0;
  for (std::size_t i = 0; i < input.segments.size(); ++i) {
    Segment& segment = input.segments[i];
    const bool is_reached = end < wanted.end && !wanted.empty();
    segment.entries = {end, end};
    if (is_reached && plan.file_events[i] == Plan::unknown) {
      open = i;
      end = wanted.end;
    } else if (is_reached) {
      end += static_cast<std::uint64_t>(plan.file_events[i]);
    }
    segment.entries.end = end;
  }
  input.entries = input.job_entries = {wanted.begin, std::clamp(end, wanted.begin, wanted.end)};
  plan.expected_events = open ? 0 : Plan::unknown;
  return open;
}

}  // namespace hepherd
