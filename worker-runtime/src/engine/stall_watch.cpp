#include "engine/stall_watch.h"

#include <format>

#include "core/clock.h"
#include "process/family.h"
#include "process/usage.h"

namespace hepherd {

std::optional<Loss> StallWatch::check(const Activity& activity, pid_t pid, double timeout_seconds) {
  const double time = now();
  if (since_ && time - checked_ < timeout_seconds / 8) return std::nullopt;
  checked_ = time;
  const std::int32_t step = activity.step;
  const std::uint64_t entry = activity.entry;
  const double cpu_seconds = step == Activity::no_step ? cpu_seconds_of(pid) : 0;
  if (!since_ || step != step_ || entry != entry_ || cpu_seconds != cpu_seconds_) {
    since_ = time;
    step_ = step;
    entry_ = entry;
    cpu_seconds_ = cpu_seconds;
    return std::nullopt;
  }
  if (time - *since_ < timeout_seconds) return std::nullopt;
  Loss loss = loss_from(
      activity, std::format("a hang of over execution.event_timeout ({} s)", timeout_seconds),
      false);
  if (loss.entries.begin != entry) return std::nullopt;  // it has just gone on
  loss.own_fault = loss.step && !is_stopped(pid);
  return loss;
}

}  // namespace hepherd
