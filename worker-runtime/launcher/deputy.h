#pragma once

#include "plan.h"

namespace hepherd::launcher {

/// Answers the calls that the filter holds, for as long as there is a job. It changes a file's
/// mode, owner or times only where the job may write, and an affinity only within the job's CPUs.
///
/// It makes each call itself, on its own copy of the arguments. Were it to let the job's call go
/// on, another thread could change the path after the check.
void serve_as_deputy(const Descriptor& listener, const Plan& plan);

}  // namespace hepherd::launcher
