#pragma once

#include "core/job.h"
#include "core/sink.h"
#include "engine/plan.h"

namespace hepherd {

/// Sizes a stream's clusters and files for its `max_file_size`, and refuses one that is too small.
/// `plan` has its input, and gets any warning.
StreamPlan plan_stream(const Job& job, std::size_t stream, const PieceLayout& layout,
                       const Sink& sink, Plan& plan);

}  // namespace hepherd
