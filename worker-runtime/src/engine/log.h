#pragma once

#include <string>

#include "engine/output_paths.h"

namespace hepherd {

/// Adds a line, with the time, to the supervisor's log. A log that cannot be written stops no job.
void log_line(const OutputPaths& paths, const std::string& text);

}  // namespace hepherd
