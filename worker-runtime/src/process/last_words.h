#pragma once

#include <string>

#include "core/activity.h"

namespace hepherd {

/// From now on a crash or an uncaught exception is noted in `activity`, and leaves a stack trace on
/// standard error, before it ends the process. Replaces ROOT's handlers, which start a debugger.
void record_last_words(Activity& activity);

/// The text of the exception that is being handled.
std::string current_exception_text();
/// Prints that text, and where it was thrown. Call `record_last_words` first.
void log_last_exception(const std::string& text);

}  // namespace hepherd
