#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "engine/leases.h"
#include "engine/messages.h"

namespace hepherd {

/// Decides which conditions payloads are in shared memory, who loads them, and who must wait. A
/// seat holds at most one payload of a series, and none between tasks.
class PayloadLedger {
 public:
  /// A series that takes less is never trimmed.
  static constexpr std::uint64_t small_bytes = std::uint64_t{64} << 20;

  /// How badly a waiting seat needs room.
  enum class Urgency {
    none,
    oldest,  ///< it has the oldest open range
    stuck,   ///< nothing else is going on
  };

  /// The arena must outlive the ledger.
  PayloadLedger(Arena& arena, std::size_t series) : arena_(arena), leases_(arena), loads_(series) {}

  void want(std::size_t seat, const message::WantPayload& wish);
  bool waits(std::size_t seat) const { return waiting_.contains(seat); }
  /// For a seat that waits: `PayloadReady`, `LoadPayload`, or nothing yet. All entries before
  /// `next_entry` are done.
  std::optional<Message> answer(std::size_t seat, std::uint64_t next_entry, Urgency urgency);
  /// These two are for a seat that was told to load.
  Extent make_room(std::size_t seat, std::uint64_t size);
  message::PayloadReady loaded(std::size_t seat);
  /// The seat's task has ended, well or not.
  void release(std::size_t seat, std::uint64_t next_entry);

  /// For each series.
  const std::vector<std::uint64_t>& loads() const { return loads_; }

 private:
  struct Resident {
    /// Set until it is loaded.
    std::optional<std::size_t> loader;
    Lease lease;
    /// The lowest and highest entries that it was asked for at.
    std::uint64_t first_entry = 0;
    std::uint64_t last_entry = 0;
  };
  using Residents = std::map<PayloadId, Resident>;

  Residents::value_type& loading(std::size_t seat);
  bool is_held(PayloadId id) const;
  /// Whether the job has gone on to a later payload, and left no entry behind.
  bool is_passed(const Residents::value_type& payload, std::uint64_t next_entry) const;
  bool is_full(std::size_t series) const;
  /// Drops payloads that no seat holds, least recently needed first, while the series is full.
  void trim(std::size_t series, std::uint64_t next_entry, bool only_passed);
  void drop(PayloadId id);

  Arena& arena_;
  Leases leases_;
  Residents residents_;
  std::map<std::size_t, message::WantPayload> waiting_;
  /// By seat, then by series: the interval that it holds or waits for.
  std::map<std::size_t, std::map<std::size_t, std::size_t>> held_;
  std::vector<std::uint64_t> loads_;
};

}  // namespace hepherd
