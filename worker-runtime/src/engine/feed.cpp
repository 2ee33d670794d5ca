#include "engine/feed.h"

#include <algorithm>

#include "engine/parcel.h"
#include "engine/sequential_input.h"

namespace hepherd {
namespace {

constexpr std::uint64_t read_ahead_bytes = std::uint64_t{32} << 20;
constexpr std::uint64_t read_ahead_bytes_per_worker = std::uint64_t{2} << 20;
constexpr double usual_parcel_bytes = 4 << 20;
/// A cluster is read whole up to this size.
constexpr double most_parcel_bytes = 64 << 20;
constexpr double most_parcel_entries = 1 << 18;

}  // namespace

Feed::Feed(const Job& job, Plan& plan, Books& books, std::size_t workers)
    : job_(job),
      plan_(plan),
      books_(books),
      budget_bytes_(read_ahead_bytes + workers * read_ahead_bytes_per_worker),
      unread_({books.next_entry(), plan.input.entries.end}, 0),
      next_entry_(books.next_entry()) {}

std::optional<message::ReadParcel> Feed::next_read() {
  release_passed();
  const Survey& input = plan_.input;
  Range entries;
  if (input.is_sequential) {
    if (reading_ != 0 || next_entry_ >= input.entries.end || !has_credit(next_entry_))
      return std::nullopt;
    entries = {next_entry_,
               std::min(input.entries.end, segment_at(input.segments, next_entry_).entries.end)};
  } else {
    const auto claim = unread_.offer(0, [&](Range open) { return cut(open); });
    if (!claim || !has_credit(claim->range.begin)) return std::nullopt;
    unread_.take(*claim);
    entries = claim->range;
  }
  ++reading_;
  return task_for(entries);
}

message::ReadParcel Feed::task_for(Range entries) const {
  const Segment& segment = segment_at(plan_.input.segments, entries.begin);
  return {entries, static_cast<std::size_t>(&segment - plan_.input.segments.data()),
          entries.begin - segment.entries.begin};
}

void Feed::release_passed() {
  while (!parcels_.empty() && parcels_.begin()->second.parcel.entries.end <= books_.next_entry()) {
    held_bytes_ -= Leases::room_for(parcels_.begin()->second.lease->size);
    parcels_.erase(parcels_.begin());
  }
}

/// However large parcels are, each reader may be one ahead of the one that workers are on.
bool Feed::has_credit(std::uint64_t first_entry) const {
  return first_entry == books_.next_entry() || parcels_.size() + reading_ <= plan_.readers ||
         held_bytes_ + (reading_ + 1) * last_parcel_bytes_ <= budget_bytes_;
}

std::uint64_t Feed::cut(Range open) const {
  const Segment& segment = segment_at(plan_.input.segments, open.begin);
  const auto after = [&](double bytes) {
    const double entries =
        std::clamp(bytes / std::max(segment.bytes_per_entry, 1.0), 1.0, most_parcel_entries);
    return std::min(
        {open.end, segment.entries.end, open.begin + static_cast<std::uint64_t>(entries)});
  };
  const auto& ends = segment.cluster_ends;
  const auto first_end = std::ranges::upper_bound(ends, open.begin);
  const std::uint64_t end = after(usual_parcel_bytes);
  if (first_end == ends.end()) return end;
  if (*first_end <= end) return *(std::ranges::upper_bound(ends, end) - 1);
  return std::min(*first_end, after(most_parcel_bytes));
}

Range Feed::on_reply(const message::ReadParcel& task, const Message& reply,
                     const std::vector<Lease>& leases) {
  --reading_;
  if (const auto* damage = std::get_if<message::Unreadable>(&reply)) {
    const Range lost = damage->lost_of(task.entries);
    unread_.give_back(0, {{task.entries.begin, lost.begin}});
    unread_.give_back(0, {{lost.end, task.entries.end}});
    books_.enter(lost, {.fault = Fault{lost, "", damage->problem}});
    return {};
  }
  const auto& read = std::get<message::ParcelRead>(reply);
  if (read.events == 0) {
    file_ended(task.segment, read);
    return {};
  }
  const Range entries{task.entries.begin, task.entries.begin + read.events};
  const Lease& lease = leases.at(0);
  parcels_[entries.begin] = {{*lease, entries, task.segment, task.first_in_file}, lease};
  last_parcel_bytes_ = Leases::room_for(lease->size);
  held_bytes_ += last_parcel_bytes_;
  next_entry_ = entries.end;
  if (plan_.is_open_ended()) estimate_events(task, read);
  return entries;
}

void Feed::file_ended(std::size_t segment, const message::ParcelRead& read) {
  const std::string& path = plan_.input.segments[segment].path;
  if (plan_.file_events[segment] != Plan::unknown) {
    throw Error("input_changed", "'" + path + "' has fewer events than when it was first read.");
  }
  if (!read.damage.code.empty()) {
    plan_.input.skipped_files.push_back(skipped_rest(path, read.damage, read.file_events));
  }
  plan_.file_events[segment] = static_cast<std::int64_t>(read.file_events);
  const std::int64_t expected = plan_.expected_events;
  if (number_entries(job_, plan_)) plan_.expected_events = expected;
  books_.close_if_complete();
}

/// As if the files that are still to come were like those so far.
void Feed::estimate_events(const message::ReadParcel& task, const message::ParcelRead& read) {
  const Range wanted = plan_.input.entries;
  const double files = static_cast<double>(task.segment) + std::max(read.share_read, 1e-6);
  const double all =
      static_cast<double>(next_entry_) * static_cast<double>(plan_.input.segments.size()) / files;
  const std::uint64_t end =
      std::clamp(static_cast<std::uint64_t>(std::min(all, 1e15)), next_entry_, wanted.end);
  plan_.expected_events = static_cast<std::int64_t>(end - wanted.begin);
  if (next_entry_ == wanted.end) plan_.expected_events = Plan::unknown;
}

void Feed::on_loss(const message::ReadParcel& task) {
  --reading_;
  if (!plan_.input.is_sequential) unread_.give_back(0, {task.entries});
}

const message::Parcel& Feed::parcel_at(std::uint64_t entry) const {
  return std::prev(parcels_.upper_bound(entry))->second.parcel;
}

}  // namespace hepherd
