#pragma once

#include "plan.h"

namespace hepherd::launcher {

struct Started {
  pid_t pid = 0;
  Descriptor listener;  // of the seccomp filter, if the job is confined
  std::string failure;  // a line for the node, if the program did not begin
};

/// Forks the job as the leader of a process group, and returns once its program runs or cannot.
Started start_job(const Plan& plan);

}  // namespace hepherd::launcher
