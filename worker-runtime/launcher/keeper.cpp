#include "keeper.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <optional>
#include <sstream>

namespace hepherd::launcher {
namespace {

using Clock = std::chrono::steady_clock;
constexpr int kill_request = SIGUSR1;

/// A child's id cannot pass to another process until it is reaped, so these are safe to signal.
std::vector<pid_t> children() {
  std::vector<pid_t> found;
  std::error_code failed;
  for (fs::directory_iterator entry("/proc", failed); !failed && entry != end(entry);
       entry.increment(failed)) {
    const std::string name = entry->path().filename();
    if (name.find_first_not_of("0123456789") != std::string::npos) continue;
    std::string status;
    std::getline(std::ifstream(entry->path() / "stat"), status, '\0');
    char state = 0;
    pid_t parent = 0;
    std::istringstream(status.substr(status.rfind(')') + 1)) >> state >> parent;
    if (parent == ::getpid()) found.push_back(std::stoi(name));
  }
  return found;
}

}  // namespace

Keeper::Keeper(const Plan& plan, const Descriptor& node) : plan_(plan), node_(node) {
  checked(::prctl(PR_SET_CHILD_SUBREAPER, 1), "adopt orphans");
  std::signal(SIGCHLD, SIG_DFL);
  sigset_t watched;
  ::sigemptyset(&watched);
  for (const int number : {SIGCHLD, SIGTERM, SIGINT, SIGHUP, kill_request}) {
    ::sigaddset(&watched, number);
  }
  ::sigprocmask(SIG_BLOCK, &watched, nullptr);
  signals_ = Descriptor(checked(::signalfd(-1, &watched, SFD_NONBLOCK | SFD_CLOEXEC), "listen"));
}

int Keeper::see_out(pid_t leader) {
  leader_ = leader;
  wait_for_end();
  kill_all();
  return leader_status_;
}

bool Keeper::reap(int flags) {
  int status = 0;
  pid_t ended = 0;
  for (; (ended = ::waitpid(-1, &status, flags | __WALL)) > 0; flags = WNOHANG) {
    if (ended != leader_ || leader_ended_) continue;
    leader_status_ = status;
    leader_ended_ = true;
  }
  return ended == 0 || errno != ECHILD;
}

void Keeper::wait_for_end() {
  std::optional<Clock::time_point> deadline;
  // In a stop, a shell may end at once while the program that it started still saves its work.
  while (reap(WNOHANG) && (!leader_ended_ || (deadline && plan_.stops_group))) {
    int milliseconds = -1;
    if (deadline) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(*deadline - Clock::now());
      if (left.count() <= 0) return;
      milliseconds = static_cast<int>(left.count());
    }
    std::array<pollfd, 2> sources{
        {{signals_.get(), POLLIN, 0}, {deadline ? -1 : node_.get(), POLLIN, 0}}};
    ::poll(sources.data(), sources.size(), milliseconds);
    bool must_stop = sources[1].revents != 0;
    for (signalfd_siginfo info{}; ::read(signals_.get(), &info, sizeof info) > 0;) {
      if (info.ssi_signo == kill_request) return;
      must_stop |= info.ssi_signo != SIGCHLD;
    }
    if (must_stop && !deadline) {
      deadline = Clock::now() + std::chrono::milliseconds(plan_.stop_milliseconds);
      ::kill(plan_.stops_group ? -leader_ : leader_, SIGTERM);
    }
  }
}

void Keeper::kill_all() {
  // Each round's victims leave their own children to us.
  while (reap(WNOHANG)) {
    const auto victims = children();
    for (const pid_t child : victims) {
      // A whole group dies at once, however fast it forks.
      if (const pid_t group = ::getpgid(child); group > 1 && group != ::getpgrp()) {
        ::kill(-group, SIGKILL);
      }
      ::kill(child, SIGKILL);
    }
    if (!victims.empty()) reap(0);
  }
}

void remove_scratch(const fs::path& folder) {
  std::error_code failed;
  ::chmod(folder.c_str(), S_IRWXU);
  for (fs::recursive_directory_iterator entry(folder, failed); !failed && entry != end(entry);
       entry.increment(failed)) {
    if (fs::is_directory(entry->symlink_status(failed))) ::chmod(entry->path().c_str(), S_IRWXU);
  }
  fs::remove_all(folder, failed);
}

}  // namespace hepherd::launcher
