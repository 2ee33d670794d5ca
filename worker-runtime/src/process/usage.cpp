#include "process/usage.h"

#include <unistd.h>

#include <ctime>
#include <format>
#include <fstream>
#include <sstream>
#include <string>

namespace hepherd {
namespace {

double seconds_on(clockid_t clock) {
  timespec time{};
  if (::clock_gettime(clock, &time) != 0) return 0;
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

}  // namespace

Memory parse_memory(std::istream& text) {
  Memory memory;
  for (std::string line; std::getline(text, line);) {
    std::istringstream words(line);
    std::string key;
    std::uint64_t kilobytes = 0;
    if (!(words >> key >> kilobytes)) continue;
    const std::uint64_t bytes = kilobytes * 1024;
    if (key == "Pss:") memory.pss_bytes += bytes;
    if (key == "Pss_Shmem:") memory.pss_shmem_bytes = bytes;
    if (key == "Private_Clean:" || key == "Private_Dirty:") memory.private_bytes += bytes;
    if (key == "Shared_Clean:" || key == "Shared_Dirty:") memory.shared_bytes += bytes;
  }
  return memory;
}

Memory memory_of(pid_t pid) {
  std::ifstream text(std::format("/proc/{}/smaps_rollup", pid));
  return parse_memory(text);
}

std::uint64_t resident_bytes_of(pid_t pid) {
  std::uint64_t size = 0;
  std::uint64_t pages = 0;
  std::ifstream(std::format("/proc/{}/statm", pid)) >> size >> pages;
  return pages * static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
}

double cpu_seconds_of(pid_t pid) {
  clockid_t clock{};
  return ::clock_getcpuclockid(pid, &clock) == 0 ? seconds_on(clock) : 0;
}

double cpu_seconds_of_this_thread() { return seconds_on(CLOCK_THREAD_CPUTIME_ID); }

}  // namespace hepherd
