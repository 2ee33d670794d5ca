#pragma once

#include <vector>

#include "core/job.h"
#include "steps/finishing.h"
#include "steps/scope.h"

namespace hepherd {

/// Adds to `scope` the columns that a stream's `thin`, `precision` and `record_source` fill, and
/// puts them in `chosen`. `collections` has the mask and step of each entry of `thin`.
Finishing plan_finishing(const Stream& stream, std::vector<Finishing::Collection> collections,
                         std::vector<ColumnId>& chosen, Scope& scope,
                         std::vector<std::string>& warnings);

}  // namespace hepherd
