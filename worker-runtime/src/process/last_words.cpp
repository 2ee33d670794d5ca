#include "process/last_words.h"

#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>

#include "process/stack_trace.h"

namespace hepherd {
namespace {

Activity* watched = nullptr;

void say_where() {
  if (watched->step == Activity::no_step) return;
  ::dprintf(STDERR_FILENO, "at entry %llu, ", static_cast<unsigned long long>(watched->entry));
}

void on_fatal_signal(int signal, siginfo_t* info, void* /*context*/) {
  watched->own_fault = info->si_code > 0 || info->si_pid == ::getpid();
  ::alarm(2);  // the fault may have left the allocator locked
  say_where();
  ::dprintf(STDERR_FILENO, "signal %d (%s); ", signal, ::strsignal(signal));
  StackTrace::here().print();
  ::raise(signal);
}

[[noreturn]] void on_uncaught_exception() {
  const std::string text = current_exception_text();
  text.copy(watched->exception.data(), watched->exception.size() - 1);
  watched->own_fault = true;
  log_last_exception(text);
  std::signal(SIGABRT, SIG_DFL);
  std::abort();
}

}  // namespace

std::string current_exception_text() {
  try {
    if (const auto thrown = std::current_exception()) std::rethrow_exception(thrown);
    return "std::terminate was called";
  } catch (const std::exception& exception) {
    return exception.what();
  } catch (const char* text) {
    return text;
  } catch (const std::string& text) {
    return text;
  } catch (...) {
    return "of an unknown type";
  }
}

void log_last_exception(const std::string& text) {
  say_where();
  ::dprintf(STDERR_FILENO, "exception: %s; ", text.c_str());
  StackTrace::of_last_throw().print();
}

void record_last_words(Activity& activity) {
  watched = &activity;
  StackTrace::here();  // the first call loads a library

  // The handler needs a stack of its own when the fault is that the stack ran out.
  static std::array<char, 1 << 17> stack;
  const stack_t spare{.ss_sp = stack.data(), .ss_flags = 0, .ss_size = stack.size()};
  ::sigaltstack(&spare, nullptr);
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
