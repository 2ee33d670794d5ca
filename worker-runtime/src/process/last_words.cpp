#include "process/last_words.h"

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <memory>

#include "core/error.h"
#include "process/proc.h"
#include "process/stack_trace.h"

namespace hepherd {
namespace {

std::span<Activity> of_process;
thread_local Activity* of_thread = nullptr;

std::span<Activity> watched() {
  return of_thread != nullptr ? std::span(of_thread, 1) : of_process;
}

void say_where() {
  if (watched().size() != 1 || watched().front().step == Activity::no_step) return;
  ::dprintf(STDERR_FILENO, "at entry %llu, ",
            static_cast<unsigned long long>(watched().front().entry));
}

void on_fatal_signal(int signal, siginfo_t* info, void* /*context*/) {
  for (Activity& activity : watched()) {
    activity.own_fault = info->si_code > 0 || info->si_pid == ::getpid();
  }
  ::alarm(2);  // the fault may have left the allocator locked
  say_where();
  ::dprintf(STDERR_FILENO, "signal %d (%s); ", signal, ::strsignal(signal));
  StackTrace::here().print();
  ::raise(signal);
}

[[noreturn]] void on_uncaught_exception() {
  const std::string text = current_exception_text();
  for (Activity& activity : watched()) {
    text.copy(activity.exception.data(), activity.exception.size() - 1);
    activity.own_fault = true;
  }
  log_last_exception(text);
  std::signal(SIGABRT, SIG_DFL);
  std::abort();
}

}  // namespace

void log_last_exception(const std::string& text) {
  say_where();
  ::dprintf(STDERR_FILENO, "exception: %s; ", text.c_str());
  StackTrace::of_last_throw().print();
}

void record_thread_in(Activity& activity) {
  of_thread = &activity;
  activity.thread_id = this_thread_id();
  // The handler needs a stack of its own when the fault is that the stack ran out.
  constexpr std::size_t stack_bytes = 1 << 17;
  thread_local const auto stack = std::make_unique_for_overwrite<char[]>(stack_bytes);
  const stack_t spare{.ss_sp = stack.get(), .ss_flags = 0, .ss_size = stack_bytes};
  ::sigaltstack(&spare, nullptr);
}

void record_last_words(std::span<Activity> activities) {
  of_process = activities;
  record_thread_in(activities.front());
  StackTrace::here();  // the first call loads a library

  struct sigaction action{};
  action.sa_sigaction = on_fatal_signal;
  action.sa_flags = static_cast<int>(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND | SA_NODEFER);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS}) {
    ::sigaction(signal, &action, nullptr);
  }
  for (const int signal : {SIGCHLD, SIGALRM, SIGWINCH, SIGURG}) std::signal(signal, SIG_DFL);
  std::signal(SIGPIPE, SIG_IGN);
  std::set_terminate(on_uncaught_exception);
  const rlimit no_core{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core);
}

}  // namespace hepherd
