#include "process/stop_requests.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "core/error.h"

namespace hepherd {

StopRequests::StopRequests(int telemetry) : telemetry_(telemetry) {
  // Failed writes are to give errors, not end the process.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  sigset_t watched;
  ::sigemptyset(&watched);
  for (const int signal : {SIGTERM, SIGINT, SIGCHLD}) ::sigaddset(&watched, signal);
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) {  // not under nohup
    std::signal(SIGHUP, SIG_DFL);
    ::sigaddset(&watched, SIGHUP);
  }
  ::sigprocmask(SIG_BLOCK, &watched, nullptr);
  signals_ = Descriptor(::signalfd(-1, &watched, SFD_NONBLOCK | SFD_CLOEXEC));
  if (signals() < 0) throw_system_error("watch for signals");
}

const std::optional<std::string>& StopRequests::reason() {
  for (signalfd_siginfo info{}; ::read(signals(), &info, sizeof info) == sizeof info;) {
    if (info.ssi_signo == SIGCHLD) child_ended_ = true;
    if (info.ssi_signo == SIGTERM) reason_ = "SIGTERM";
    if (info.ssi_signo == SIGINT) reason_ = "Ctrl-C";
    if (info.ssi_signo == SIGHUP) reason_ = "the loss of its terminal";
  }
  pollfd reader{telemetry_, 0, 0};
  if (!reason_ && ::poll(&reader, 1, 0) > 0) reason_ = "the end of the program that started it";
  return reason_;
}

bool StopRequests::take_child_ended() { return std::exchange(child_ended_, false); }

}  // namespace hepherd
