#include "start.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include <csignal>
#include <cstring>

#include "filter.h"
#include "landlock.h"

namespace hepherd::launcher {
namespace {

/// A text, and perhaps a descriptor, on its way from the job's process to the launcher.
struct Packet {
  std::array<char, 4096> text{};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  iovec part{text.data(), text.size() - 1};
  msghdr header{nullptr, 0, &part, 1, control.data(), control.size(), 0};
};

void send_descriptor(const Descriptor& channel, const Descriptor& sent) {
  Packet packet;
  cmsghdr* control = CMSG_FIRSTHDR(&packet.header);
  control->cmsg_level = SOL_SOCKET;
  control->cmsg_type = SCM_RIGHTS;
  control->cmsg_len = CMSG_LEN(sizeof(int));
  const int number = sent.get();
  std::memcpy(CMSG_DATA(control), &number, sizeof number);
  checked(::sendmsg(channel.get(), &packet.header, 0), "hand over the filter");
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

/// Should the machine run out of memory, the kernel is to take a job rather than the node.
void volunteer_for_oom_kill() {
  const Descriptor score(::open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC));
  [[maybe_unused]] const auto written = ::write(score.get(), "1000", 4);
}

void reset_signals() {
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
}

/// Returns only if the program cannot be run, with the line that says why.
std::string become_job(Plan plan, const Descriptor& channel) {
  try {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    checked(::setpgid(0, 0), "make a process group");
    checked(::chdir(plan.working_folder.c_str()), "enter " + plan.working_folder.string());
    volunteer_for_oom_kill();
    if (plan.landlock_abi > 0) {
      enter_landlock(plan);
      send_descriptor(channel, enter_filter(plan));
    }
  } catch (const std::exception& error) {
    return std::string("error ") + error.what();
  }
  reset_signals();
  auto arguments = pointers_to(plan.arguments), environment = pointers_to(plan.environment);
  environ = environment.data();  // so that the job's own PATH is searched
  ::execvp(arguments[0], arguments.data());
  return "unrunnable " + std::to_string(errno);
}

}  // namespace

Started start_job(const Plan& plan) {
  std::array<int, 2> ends{};
  checked(::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()), "make a channel");
  const Descriptor ours(ends[0]);
  Descriptor theirs(ends[1]);
  Started started;
  started.pid = checked(::fork(), "start a process");
  if (started.pid == 0) {
    const std::string failure = become_job(plan, theirs);
    ::send(theirs.get(), failure.data(), failure.size(), 0);
    ::_exit(127);
  }
  theirs = Descriptor();
  while (true) {  // until exec or exit closes the other end
    Packet packet;
    if (TEMP_FAILURE_RETRY(::recvmsg(ours.get(), &packet.header, MSG_CMSG_CLOEXEC)) <= 0) break;
    if (cmsghdr* control = CMSG_FIRSTHDR(&packet.header)) {
      int number = -1;
      std::memcpy(&number, CMSG_DATA(control), sizeof number);
      started.listener = Descriptor(number);
    } else {
      started.failure = packet.text.data();
    }
  }
  return started;
}

}  // namespace hepherd::launcher
