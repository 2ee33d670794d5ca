#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "core/job.h"
#include "core/tally.h"
#include "engine/leases.h"
#include "engine/plan.h"
#include "engine/reorder_buffer.h"
#include "engine/stream_flow.h"

namespace hepherd {

/// Entries that cannot be processed: an event that fails a step, or damage in the input.
struct Fault {
  Range entries;
  /// Its place in the job file; empty for damage.
  std::string step;
  std::string cause;
};

/// All that a range yields. It is entered in the books whole, once, and in input order.
struct RangeResult {
  Lease tally = nullptr;
  /// For each stream; a slice may be empty.
  HeldSlices pieces{};
  std::optional<Fault> fault{};
};

/// The job's results so far: exactly those of the entries before `next_entry`.
class Books {
 public:
  /// All three must outlive the books.
  Books(const Job& job, const Plan& plan, Leases& leases, std::size_t sealers);

  /// Throws an `Error` when the next entry in order is a fault that the job may not skip.
  void enter(Range range, RangeResult result);

  std::uint64_t next_entry() const { return order_.next_entry(); }
  bool complete() const { return next_entry() == plan_.entries.end; }
  const Tally& tally() const { return tally_; }
  std::deque<StreamFlow>& streams() { return streams_; }
  const std::deque<StreamFlow>& streams() const { return streams_; }

 private:
  void admit(const Fault& fault);
  void close_if_complete();

  const Job& job_;
  const Plan& plan_;
  Leases& leases_;
  ReorderBuffer<RangeResult> order_;
  Tally tally_;
  std::deque<StreamFlow> streams_;
};

}  // namespace hepherd
