// Runs one attempt's program within its bounds, and sees all its processes out. See README.md.

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cstdio>
#include <string_view>
#include <thread>

#include "deputy.h"
#include "keeper.h"
#include "landlock.h"
#include "privileges.h"
#include "start.h"

namespace hepherd::launcher {
namespace {

void tell(const Descriptor& node, std::string line) {
  std::ranges::replace(line, '\n', ' ');
  line += '\n';
  ::send(node.get(), line.data(), line.size(), MSG_NOSIGNAL);
}

std::string cpu_microseconds_of_job() {
  rusage usage{};
  ::getrusage(RUSAGE_CHILDREN, &usage);
  const auto microseconds = [](timeval time) { return time.tv_sec * 1'000'000 + time.tv_usec; };
  return std::to_string(microseconds(usage.ru_utime) + microseconds(usage.ru_stime));
}

/// Returns the last line for the node. `plan` must last until the process exits.
std::string run(Plan& plan, const Descriptor& node) {
  checked(::fcntl(node.get(), F_SETFD, FD_CLOEXEC), "use the node's socket");
  Keeper keeper(plan, node);
  checked(::syscall(SYS_sched_setaffinity, 0, plan.cpus.size(), plan.cpus.data()), "pin the job");
  if (!plan.private_shm_bytes.empty()) {
    enter_namespaces(plan.private_shm_bytes);
    plan.writable.emplace_back("/dev/shm");
  }
  if (plan.landlock_abi > 0) drop_capabilities();  // the deputy may do no more than the job's user

  Started job = start_job(plan);
  for (const int descriptor : plan.passed_descriptors) ::close(descriptor);
  if (job.failure.empty()) {
    if (job.listener.is_open()) {
      // In a thread, as a path may lead to a file server that hangs, and a stop must still work.
      std::thread(serve_as_deputy, std::move(job.listener), std::cref(plan)).detach();
    }
    tell(node, "started " + std::to_string(job.pid));
  }
  const int status = keeper.see_out(job.pid);
  if (!job.failure.empty()) return job.failure;
  return "ended " + std::to_string(status) + " " + cpu_microseconds_of_job();
}

}  // namespace
}  // namespace hepherd::launcher

int main(int argc, char** argv) {
  using namespace hepherd::launcher;
  if (argc == 2 && std::string_view(argv[1]) == "--landlock-abi") {
    std::printf("%d\n", kernel_landlock_abi());
    return 0;
  }
  if (argc != 3) {
    std::fputs("'hepherd node' runs this: hepherd-launcher PLAN_FD SOCKET_FD\n", stderr);
    return 2;
  }
  const Descriptor node(std::strtol(argv[2], nullptr, 10));
  Plan plan;
  std::string last_line;
  try {
    plan = read_plan(Descriptor(std::strtol(argv[1], nullptr, 10)));
    last_line = run(plan, node);
  } catch (const std::exception& error) {
    last_line = std::string("error ") + error.what();
  }
  tell(node, last_line);
  if (!plan.scratch.empty()) remove_scratch(plan.scratch);
  ::_exit(0);  // the deputy's thread may still run
}
