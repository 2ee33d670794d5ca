#pragma once

#include <string>
#include <vector>

#include "core/job.h"
#include "engine/formats.h"
#include "engine/telemetry.h"

namespace hepherd {

/// Makes in `folder` what the unsplit job would have, from the folders of its parts, and returns
/// the report, whatever its status. It opens no input, and changes nothing of a part.
Json join_parts(const Job& job, const Formats& formats, const std::string& folder,
                const std::vector<std::string>& part_folders, const Telemetry& telemetry);

}  // namespace hepherd
