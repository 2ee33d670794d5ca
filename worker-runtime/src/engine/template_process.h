#pragma once

#include <span>

#include "core/activity.h"
#include "engine/executor.h"
#include "process/channel.h"

namespace hepherd {

/// The life of the template: initialise, say `Ready` or `Failed`, then fork a worker or writer for
/// each `Spawn`. `activities` has one for each seat.
void run_template(const Setting& setting, Channel& supervisor, std::span<Activity> activities);

/// Answers tasks until the supervisor is gone.
void do_tasks(Executor& executor, Channel& supervisor, Activity& activity);

}  // namespace hepherd
