#include "process/last_words.h"

#include <execinfo.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <string_view>

namespace hepherd {
namespace {

Activity* watched = nullptr;

// What a signal handler calls may not allocate.
void print(std::string_view text) {
  [[maybe_unused]] const auto written = ::write(STDERR_FILENO, text.data(), text.size());
}

void print(std::uint64_t number) {
  std::array<char, 20> digits{};
  print({digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr});
}

void on_fatal_signal(int signal, siginfo_t* info, void* /*context*/) {
  watched->own_fault = info->si_code > 0 || info->si_pid == ::getpid();
  print("signal ");
  print(static_cast<std::uint64_t>(signal));
  if (watched->step != Activity::no_step) {
    print(" at entry ");
    print(watched->entry);
  }
  print("; stack trace:\n");
  std::array<void*, 64> frames{};
  ::backtrace_symbols_fd(frames.data(), ::backtrace(frames.data(), frames.size()), STDERR_FILENO);
  ::raise(signal);
}

[[noreturn]] void on_uncaught_exception() {
  const std::string text = current_exception_text();
  text.copy(watched->exception.data(), watched->exception.size() - 1);
  print("uncaught exception: ");
  print(text);
  print("\n");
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

void record_last_words(Activity& activity) {
  watched = &activity;
  void* frame = nullptr;
  ::backtrace(&frame, 1);  // the first call loads a library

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
