#pragma once

#include <string>
#include <vector>

// What users' code may have done in the template that a fork would spoil.
namespace hepherd {

/// Tells OpenBLAS, OpenMP and their like to start no pool. Call it before they load. A job's cores
/// are for its workers, and a pool's threads would not survive the fork.
void hold_thread_pools_to_one();

/// The names of this process's other threads, once any that are ending have gone.
std::vector<std::string> other_threads();

/// Gives this process its own position in each file that it inherited open. A file that is open for
/// writing alone is appended to, so that no process writes over another's bytes.
void unshare_file_offsets();

}  // namespace hepherd
