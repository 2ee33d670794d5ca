#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "core/activity.h"
#include "core/range.h"
#include "process/family.h"

namespace hepherd {

/// How a task ended without a reply.
struct Loss {
  std::string cause;
  /// False for a kill from outside, which never blames an event.
  bool own_fault = false;
  /// The user's code that was running, if any was: its place in `Plan::step_places`, and its event,
  /// or events if it takes ranges.
  std::optional<std::size_t> step;
  Range entries{};
  /// Another thread of the process was at fault.
  bool bystander = false;
};

inline Loss loss_from(const Activity& activity, std::string cause, bool own_fault) {
  const std::int32_t step = activity.step;
  const std::uint64_t first = activity.entry;
  const std::uint64_t last = activity.last_of_group;
  return {std::move(cause),
          own_fault,
          step < 0 ? std::nullopt : std::optional(static_cast<std::size_t>(step)),
          {first, std::max(first, last) + 1}};
}

inline Loss loss_from(const Activity& activity, const Exit& exit) {
  const std::string thrown = activity.exception.data();
  std::string cause = thrown.empty() ? exit.describe() : "exception: " + thrown;
  if (activity.preparing[0] != 0) cause += std::string(" in ") + activity.preparing.data();
  return loss_from(activity, std::move(cause), exit.signal == 0 || activity.own_fault);
}

}  // namespace hepherd
