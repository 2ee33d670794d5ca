#pragma once

#include <span>

#include "core/activity.h"
#include "engine/setting.h"
#include "process/channel.h"

namespace hepherd {

/// The life of the template: initialise and say `Ready`, warm up and say `Warm`, then fork a worker
/// or writer for each `Spawn`; or say `Failed`. `activities` has one for each seat, and last the
/// template's own.
void run_template(const Setting& setting, Channel& supervisor, std::span<Activity> activities);

}  // namespace hepherd
