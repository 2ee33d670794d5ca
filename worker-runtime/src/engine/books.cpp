#include "engine/books.h"

#include <format>

namespace hepherd {

Books::Books(const Job& job, const Plan& plan, Leases& leases, std::size_t sealers)
    : job_(job), plan_(plan), leases_(leases), order_(plan.entries.begin) {
  tally_.passed.resize(plan.filter_names.size());
  tally_.sums.resize(plan.histogram_sums);
  for (const auto& fields : plan.streams) {
    streams_.emplace_back(streams_.size(), PieceLayout(fields), ClusterLimits{}, sealers);
  }
  close_if_complete();
}

void Books::enter(Range range, RangeResult result) {
  order_.add(range, std::move(result));
  for (RangeResult* next = order_.front(); next != nullptr; next = order_.front()) {
    if (next->fault) admit(*next->fault);
    if (next->tally) tally_.add_stored(leases_.view(next->tally).data());
    for (std::size_t i = 0; i < next->pieces.size(); ++i) streams_[i].add(next->pieces[i]);
    order_.pop();
  }
  close_if_complete();
}

void Books::admit(const Fault& fault) {
  if (fault.step.empty()) throw Error("corrupt_input", fault.cause);
  const Segment& segment = segment_at(plan_.segments, fault.entries.begin);
  std::string event = std::format("entry {}", fault.entries.begin);
  if (!segment.path.empty()) {
    event += std::format(" (entry {} of '{}')", fault.entries.begin - segment.entries.begin,
                         segment.path);
  }
  throw Error("bad_event", std::format("{} failed on {}: {}.", fault.step, event, fault.cause));
}

void Books::close_if_complete() {
  if (!complete()) return;
  for (StreamFlow& stream : streams_) stream.close();
}

}  // namespace hepherd
