#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/job.h"
#include "io/root/table.h"

namespace hepherd {

/// The trees, or the RNTuples, of the job's files as one input. `job` must outlive the source.
/// `mentioned` are the names that the job may mean as columns.
std::unique_ptr<Source> open_chain(const Job& job, const std::vector<std::string>& mentioned,
                                   OpenTable open_table);

}  // namespace hepherd
