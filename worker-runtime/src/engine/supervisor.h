#pragma once

#include <string>

#include "core/job.h"
#include "engine/formats.h"
#include "engine/telemetry.h"

namespace hepherd {

/// Runs a job into `folder`, and returns its report, whatever its status. Throws a `Refusal` if the
/// job is wrong, and another `Error` only if not even a report can be written.
Json run_job(const Job& job, const Formats& formats, const std::string& folder,
             const Telemetry& telemetry);

/// Initialises a job as `run_job` would, and says what it would do.
Json check_job(const Job& job, const Formats& formats, const Telemetry& telemetry);

}  // namespace hepherd
