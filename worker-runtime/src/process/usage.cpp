#include "process/usage.h"

#include <ctime>
#include <format>
#include <fstream>
#include <sstream>
#include <string>

namespace hepherd {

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

double cpu_seconds_of(pid_t pid) {
  clockid_t clock{};
  timespec time{};
  if (::clock_getcpuclockid(pid, &clock) != 0 || ::clock_gettime(clock, &time) != 0) return 0;
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

}  // namespace hepherd
