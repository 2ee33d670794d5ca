#pragma once

#include <array>

namespace hepherd {

struct StackTrace {
  std::array<void*, 64> frames{};
  int depth = 0;

  static StackTrace here();
  /// Where this thread last threw. By the time an exception ends a process, its stack is unwound.
  static const StackTrace& of_last_throw();

  /// To standard error. It allocates, which can hang a signal handler: set an alarm first.
  void print() const;
};

}  // namespace hepherd
