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
};

/// What the stream's format writes for the `chosen` columns. Refuses those that it cannot write.
StreamColumns lay_out_stream(const Stream& stream, const std::vector<ColumnId>& chosen,
                             const Scope& scope);

}  // namespace hepherd
