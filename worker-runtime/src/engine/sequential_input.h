#pragma once

#include "core/job.h"
#include "core/source.h"
#include "engine/plan.h"

// An input that cannot seek does not say how many events it has. They are numbered as they are met.
namespace hepherd {

/// Completes the source's survey. The parts of a split job must agree on entry numbers before they
/// start, so for them every file is counted now.
void plan_sequential_input(const Job& job, Source& source, Plan& plan);

/// Gives the survey the entries that `Plan::file_events` tell of. The first file of unknown length
/// is taken to hold all that the job still wants. Returns its position, if the job wants any.
std::optional<std::size_t> number_entries(const Job& job, Plan& plan);

}  // namespace hepherd
