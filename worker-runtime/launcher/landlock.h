#pragma once

#include "plan.h"

namespace hepherd::launcher {

constexpr int truncation_abi = 3;
constexpr int scopes_abi = 6;
constexpr int unix_sockets_abi = 9;

/// 0 where the kernel has no Landlock, or it is switched off.
int kernel_landlock_abi();

/// From here on, this process and its descendants reach only the plan's files, and no process but
/// each other.
void enter_landlock(const Plan& plan);

}  // namespace hepherd::launcher
