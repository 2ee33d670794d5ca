#pragma once

#include <functional>

#include "engine/job_image.h"
#include "process/channel.h"

namespace hepherd {

/// Sends a question, and waits for its answer.
Ask ask_through(Channel& supervisor);

/// Answers tasks until the supervisor is gone.
void do_tasks(Executor& executor, Channel& supervisor, Activity& activity);

/// Calls `work` with each number below `threads`: 0 on this thread, and the rest on new ones. It
/// returns when all have.
void run_in_threads(std::size_t threads, const std::function<void(std::size_t thread)>& work);

}  // namespace hepherd
