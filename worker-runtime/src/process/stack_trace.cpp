#include "process/stack_trace.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <execinfo.h>

#include <cstdio>
#include <cstdlib>
#include <memory>

namespace hepherd {
namespace {

thread_local StackTrace last_throw;

}  // namespace

StackTrace StackTrace::here() {
  StackTrace trace;
  trace.depth = ::backtrace(trace.frames.data(), static_cast<int>(trace.frames.size()));
  return trace;
}

const StackTrace& StackTrace::of_last_throw() { return last_throw; }

void StackTrace::print() const {
  ::dprintf(2, "stack trace:\n");
  for (int i = 0; i < depth; ++i) {
    const char* address = static_cast<char*>(frames[static_cast<std::size_t>(i)]);
    Dl_info found{};
    if (::dladdr(address, &found) == 0) {
      ::dprintf(2, "  #%-2d the job's compiled expression\n", i);
      continue;
    }
    const char* symbol = found.dli_sname != nullptr ? found.dli_sname : "??";
    const std::unique_ptr<char, void (*)(void*)> readable(
        abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
    ::dprintf(2, "  #%-2d %s  (%s+%#tx)\n", i, readable ? readable.get() : symbol, found.dli_fname,
              address - static_cast<char*>(found.dli_fbase));
  }
}

}  // namespace hepherd

/// Every `throw` calls this, in libraries and compiled expressions too, as a program's own symbols
/// come first.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
extern "C" void __cxxabiv1::__cxa_throw(void* exception, std::type_info* type,
                                        void (*destroy)(void*)) {
  static const auto real =
      reinterpret_cast<decltype(&__cxa_throw)>(::dlsym(RTLD_NEXT, "__cxa_throw"));
  hepherd::last_throw = hepherd::StackTrace::here();
  real(exception, type, destroy);
  std::abort();
}
