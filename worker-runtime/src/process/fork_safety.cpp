#include "process/fork_safety.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <format>
#include <fstream>
#include <thread>

#include "core/error.h"
#include "core/file.h"
#include "process/proc.h"

namespace hepherd {

void hold_thread_pools_to_one() {
  for (const char* name : {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS",
                           "BLIS_NUM_THREADS", "NUMEXPR_NUM_THREADS", "NUMBA_NUM_THREADS"}) {
    ::setenv(name, "1", 1);
  }
}

std::vector<std::string> other_threads() {
  // A thread is still listed for a moment after it is joined.
  for (int tries = 0; tries < 200 && numbers_in("/proc/self/task").size() > 1; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  std::vector<std::string> names;
  for (const int thread : numbers_in("/proc/self/task")) {
    if (thread == this_thread_id()) continue;
    std::getline(std::ifstream(std::format("/proc/self/task/{}/comm", thread)),
                 names.emplace_back());
  }
  return names;
}

void unshare_file_offsets() {
  for (const int number : numbers_in("/proc/self/fd")) {
    struct stat status{};
    if (number <= STDERR_FILENO || ::fstat(number, &status) != 0) continue;
    const off_t position = ::lseek(number, 0, SEEK_CUR);
    if (position < 0 || !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))) continue;
    int flags = ::fcntl(number, F_GETFL) & (O_ACCMODE | O_APPEND | O_NONBLOCK | O_DIRECT | O_SYNC);
    if ((flags & O_ACCMODE) == O_WRONLY) flags |= O_APPEND;
    const File again(std::format("/proc/self/fd/{}", number), flags);
    const int on_exec = (::fcntl(number, F_GETFD) & FD_CLOEXEC) != 0 ? O_CLOEXEC : 0;
    if (::lseek(again.descriptor(), position, SEEK_SET) < 0 ||
        ::dup3(again.descriptor(), number, on_exec) < 0) {
      throw_system_error("reopen an inherited file");
    }
  }
}

}  // namespace hepherd
