#pragma once

#include <vector>

#include "core/job.h"
#include "steps/scope.h"

namespace hepherd {

/// The columns that a stream writes.
struct StreamColumns {
  /// Each counter comes before its arrays, which name it by its position here.
  Columns columns;
  /// For each, its column in the batch.
  std::vector<ColumnId> sources;
  std::vector<std::string> warnings;
};

/// Applies `keep` and `drop`. A pattern that matches nothing is refused; a glob in `drop` only
/// earns a warning, so that one job file can serve data and simulation.
StreamColumns choose_columns(const Stream& stream, const Scope& scope);

}  // namespace hepherd
