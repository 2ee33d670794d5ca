#pragma once

#include "plan.h"

namespace hepherd::launcher {

/// Closes with seccomp what Landlock leaves open to a process of the same Unix user. The calls that
/// depend on their target wait for an answer on the descriptor returned: see `deputy.h`.
Descriptor enter_filter(const Plan& plan);

}  // namespace hepherd::launcher
