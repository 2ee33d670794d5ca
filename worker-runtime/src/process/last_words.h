#pragma once

#include <span>
#include <string>

#include "core/activity.h"

namespace hepherd {

/// From now on a crash or an uncaught exception is noted in `activities`, and leaves a stack trace
/// on standard error, before it ends the process. Replaces ROOT's handlers, which start a debugger.
void record_last_words(std::span<Activity> activities);
/// Has the calling thread's faults noted in one of those alone. A thread that users' code started
/// may be working for any of them.
void record_thread_in(Activity& activity);

/// Prints an exception's text, and where it was thrown. Call `record_last_words` first.
void log_last_exception(const std::string& text);

}  // namespace hepherd
