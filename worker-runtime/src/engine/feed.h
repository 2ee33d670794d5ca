#pragma once

#include <map>
#include <optional>
#include <vector>

#include "engine/books.h"
#include "engine/messages.h"
#include "engine/range_ledger.h"

namespace hepherd {

/// Tells the shared readers what to read, and keeps their parcels until the books have passed them.
/// So a reader's loss costs only the parcel that it was reading, and a worker's costs none.
class Feed {
 public:
  /// The references must outlive the feed. It enters in `plan` what a sequential input turns out to
  /// hold. `workers` counts their threads.
  Feed(const Job& job, Plan& plan, Books& books, std::size_t workers);

  /// Nothing while there is nothing to read, or no credit for it.
  std::optional<message::ReadParcel> next_read();
  /// Takes the reply to a task. Returns the entries that workers can now have.
  Range on_reply(const message::ReadParcel& task, const Message& reply,
                 const std::vector<Lease>& leases);
  void on_loss(const message::ReadParcel& task);

  /// The one that holds `entry`, which one must.
  const message::Parcel& parcel_at(std::uint64_t entry) const;
  std::uint64_t held_bytes() const { return held_bytes_; }

 private:
  struct Held {
    message::Parcel parcel;
    Lease lease;
  };

  void release_passed();
  bool has_credit(std::uint64_t first_entry) const;
  std::uint64_t cut(Range open) const;
  message::ReadParcel task_for(Range entries) const;
  void file_ended(std::size_t segment, const message::ParcelRead& read);
  void estimate_events(const message::ReadParcel& task, const message::ParcelRead& read);

  const Job& job_;
  Plan& plan_;
  Books& books_;
  std::uint64_t budget_bytes_;
  /// Of an input that can seek: what no reader has been given.
  RangeLedger unread_;
  /// Of one that cannot: where the next parcel starts.
  std::uint64_t next_entry_;
  std::size_t reading_ = 0;
  /// By their first entry.
  std::map<std::uint64_t, Held> parcels_;
  std::uint64_t held_bytes_ = 0;
  std::uint64_t last_parcel_bytes_ = 0;
};

}  // namespace hepherd
