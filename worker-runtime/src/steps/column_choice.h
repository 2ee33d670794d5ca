#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/job.h"
#include "steps/scope.h"

namespace hepherd {

/// The `candidates` that a pattern matches, by their own names or by those of what they are members
/// of. A pattern that matches none is refused; with `warnings`, a glob only earns one of those.
std::set<ColumnId> matching(const std::vector<std::string>& patterns, const std::string& place,
                            const std::vector<ColumnId>& candidates, const Scope& scope,
                            std::vector<std::string>* warnings);

/// Applies `keep` and `drop`. A glob in `drop` may match nothing, so that one job file can serve
/// data and simulation.
std::vector<ColumnId> choose_columns(const Stream& stream, const Scope& scope,
                                     std::vector<std::string>& warnings);

}  // namespace hepherd
