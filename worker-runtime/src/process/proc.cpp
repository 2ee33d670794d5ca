#include "process/proc.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <filesystem>

namespace hepherd {

std::vector<int> numbers_in(const std::string& folder) {
  std::vector<int> numbers;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.find_first_not_of("0123456789") == name.npos) numbers.push_back(std::stoi(name));
  }
  return numbers;
}

pid_t this_thread_id() { return static_cast<pid_t>(::syscall(SYS_gettid)); }

}  // namespace hepherd
