#pragma once

#include <sys/types.h>

#include <optional>

#include "core/activity.h"
#include "engine/loss.h"

namespace hepherd {

/// Finds a busy worker that gets nowhere. Make a new one whenever the worker is heard from.
class StallWatch {
 public:
  /// Gives the loss once one event has been in one step for the timeout. Outside steps, slow work
  /// is no stall: there the process must also have used no CPU time.
  std::optional<Loss> check(const Activity& activity, pid_t pid, double timeout_seconds);

 private:
  std::optional<double> since_;
  double checked_ = 0;
  std::int32_t step_ = Activity::no_step;
  std::uint64_t entry_ = 0;
  double cpu_seconds_ = 0;
};

}  // namespace hepherd
