#include "engine/payload_ledger.h"

#include <algorithm>
#include <ranges>

namespace hepherd {
namespace {

auto of_series(const auto& residents, std::size_t series) {
  return std::ranges::subrange(residents.lower_bound({series, 0}),
                               residents.lower_bound({series + 1, 0}));
}

}  // namespace

void PayloadLedger::want(std::size_t seat, const message::WantPayload& wish) {
  waiting_[seat] = wish;
  held_[seat][wish.id.series] = wish.id.interval;
}

std::optional<Message> PayloadLedger::answer(std::size_t seat, std::uint64_t next_entry,
                                             Urgency urgency) {
  const auto [id, entry] = waiting_.at(seat);
  if (const auto found = residents_.find(id); found != residents_.end()) {
    Resident& resident = found->second;
    if (resident.loader) return std::nullopt;
    resident.first_entry = std::min(resident.first_entry, entry);
    resident.last_entry = std::max(resident.last_entry, entry);
    waiting_.erase(seat);
    return message::PayloadReady{*resident.lease};
  }
  for (const auto& [other, wish] : waiting_) {
    const bool goes_first = wish.id.series == id.series && wish.entry < entry;
    if (goes_first && !residents_.contains(wish.id)) return std::nullopt;
  }
  // One at a time, as a payload's size is not known until it is decoded.
  const auto is_loading = [](const auto& payload) { return payload.second.loader.has_value(); };
  if (std::ranges::any_of(of_series(residents_, id.series), is_loading)) return std::nullopt;
  trim(id.series, next_entry, true);
  if (urgency != Urgency::none) trim(id.series, next_entry, false);
  if (is_full(id.series) && urgency != Urgency::stuck) return std::nullopt;
  residents_[id] = {seat, nullptr, entry, entry};
  waiting_.erase(seat);
  return message::LoadPayload{};
}

Extent PayloadLedger::make_room(std::size_t seat, std::uint64_t size) {
  return *(loading(seat).second.lease = leases_.take(size));
}

message::PayloadReady PayloadLedger::loaded(std::size_t seat) {
  auto& [id, resident] = loading(seat);
  ++loads_[id.series];
  resident.loader.reset();
  return {*resident.lease};
}

void PayloadLedger::release(std::size_t seat, std::uint64_t next_entry) {
  waiting_.erase(seat);
  const auto held = held_.extract(seat);
  if (held.empty()) return;
  std::vector<PayloadId> unneeded;
  for (const auto [series, interval] : held.mapped()) {
    const auto own = residents_.find({series, interval});
    if (own != residents_.end() && own->second.loader == seat) drop(own->first);
    if (!is_full(series)) continue;
    for (const auto& payload : of_series(residents_, series)) {
      if (!is_held(payload.first) && is_passed(payload, next_entry)) {
        unneeded.push_back(payload.first);
      }
    }
  }
  for (const PayloadId id : unneeded) drop(id);
}

PayloadLedger::Residents::value_type& PayloadLedger::loading(std::size_t seat) {
  for (auto& payload : residents_) {
    if (payload.second.loader == seat) return payload;
  }
  throw std::logic_error("a seat that loads no payload spoke of one");
}

bool PayloadLedger::is_held(PayloadId id) const {
  return std::ranges::any_of(held_, [&](const auto& seat) {
    const auto found = seat.second.find(id.series);
    return found != seat.second.end() && found->second == id.interval;
  });
}

bool PayloadLedger::is_passed(const Residents::value_type& payload,
                              std::uint64_t next_entry) const {
  return std::ranges::any_of(of_series(residents_, payload.first.series), [&](const auto& other) {
    const std::uint64_t start = other.second.first_entry;
    return payload.second.last_entry < start && start <= next_entry;
  });
}

bool PayloadLedger::is_full(std::size_t series) const {
  std::size_t count = 0;
  std::uint64_t bytes = 0;
  for (const auto& [id, resident] : of_series(residents_, series)) {
    ++count;
    bytes += resident.lease ? resident.lease->size : 0;
  }
  return count >= 2 && bytes >= small_bytes;
}

void PayloadLedger::trim(std::size_t series, std::uint64_t next_entry, bool only_passed) {
  while (is_full(series)) {
    const Residents::value_type* victim = nullptr;
    for (const auto& payload : of_series(residents_, series)) {
      if (victim != nullptr && victim->second.last_entry <= payload.second.last_entry) continue;
      if (is_held(payload.first) || (only_passed && !is_passed(payload, next_entry))) continue;
      victim = &payload;
    }
    if (victim == nullptr) return;
    drop(victim->first);
  }
}

void PayloadLedger::drop(PayloadId id) {
  if (const Lease& lease = residents_.at(id).lease) arena_.discard(*lease);
  residents_.erase(id);
}

}  // namespace hepherd
