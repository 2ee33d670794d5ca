#pragma once

#include <string>
#include <vector>

#include "core/job.h"

namespace hepherd {

/// The names that a job uses as input columns might be used, in order of first use.
std::vector<std::string> mentioned_names(const Job& job);

}  // namespace hepherd
