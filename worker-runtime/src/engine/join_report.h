#pragma once

#include <optional>
#include <vector>

#include "engine/finished_part.h"
#include "engine/report.h"

namespace hepherd {

/// The report of a split job: that of the join's own run, with what the parts used.
Json make_join_report(const RunRecord& join, const std::vector<FinishedPart>& parts,
                      const std::optional<OutputFile>& manifest);

}  // namespace hepherd
