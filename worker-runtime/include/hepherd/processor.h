#pragma once

#include <cstdint>

#include "hepherd/event.h"
#include "hepherd/setup.h"

namespace hepherd {

/// The life of a processor. Its constructor takes a `Setup&`, and runs once, before the fork, so
/// all workers share what it builds. Its destructor never runs.
class Lifecycle {
 public:
  virtual ~Lifecycle() = default;

  /// Before a process's first event: in each worker, and before the warm-up. Open connections and
  /// start threads here.
  virtual void start_worker() {}
  /// Once, after any warm-up. Close what must not be inherited, and join every thread.
  virtual void before_fork() {}
};

/// A step of a job, written in C++. Name the class in `HEPHERD_PROCESSOR`.
class Processor : public Lifecycle {
 public:
  /// Returns whether to keep the event. It may be called again for the same event, and for events
  /// in any order, so its results must depend on nothing but the event.
  virtual bool process(Event& event) const = 0;
};

/// What a built processor and the runtime must agree on.
struct Abi {
  /// Goes up when these headers gain something. A runtime loads its own and all earlier ones.
  std::uint32_t version;
  /// Standard libraries lay out strings and vectors differently.
  std::uint32_t standard_library;
};

#if !defined(__GLIBCXX__)
constexpr Abi this_abi{2, 0};
#elif defined(_GLIBCXX_DEBUG)
constexpr Abi this_abi{2, 1};
#else
constexpr Abi this_abi{2, _GLIBCXX_USE_CXX11_ABI != 0 ? 3 : 2};
#endif

}  // namespace hepherd

// NOLINTBEGIN(bugprone-macro-parentheses)
/// Once in a file or library, outside any namespace.
#define HEPHERD_PROCESSOR(Class)                                                        \
  extern "C" [[gnu::visibility("default")]] void hepherd_abi(hepherd::Abi* abi) {       \
    *abi = hepherd::this_abi;                                                           \
  }                                                                                     \
  extern "C" [[gnu::visibility("default")]] hepherd::Lifecycle* hepherd_make_processor( \
      hepherd::Setup* setup) {                                                          \
    return new Class(*setup);                                                           \
  }
// NOLINTEND(bugprone-macro-parentheses)
