#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "core/activity.h"

namespace hepherd {

/// How a task ended without a reply.
struct Loss {
  std::string cause;
  /// False for a kill from outside, which never blames an event.
  bool own_fault = false;
  /// The user's code that was running, if any was: its place in `Plan::step_places`, and its event.
  std::optional<std::size_t> step;
  std::uint64_t entry = 0;
};

inline Loss loss_from(const Activity& activity, std::string cause, bool own_fault) {
  const std::int32_t step = activity.step;
  return {std::move(cause), own_fault,
          step < 0 ? std::nullopt : std::optional(static_cast<std::size_t>(step)), activity.entry};
}

}  // namespace hepherd
