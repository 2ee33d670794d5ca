#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace hepherd {

/// The processes, threads or descriptors that a folder of `/proc` lists.
std::vector<int> numbers_in(const std::string& folder);

pid_t this_thread_id();

}  // namespace hepherd
