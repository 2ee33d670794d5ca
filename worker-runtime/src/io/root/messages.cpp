#include "io/root/messages.h"

#include <TError.h>
#include <TROOT.h>

#include <cerrno>
#include <cstdlib>
#include <format>
#include <mutex>
#include <utility>

#include "core/error.h"

namespace hepherd {
namespace {

thread_local RootMessages* current = nullptr;
/// For the threads that have none.
ErrorHandlerFunc_t usual_handler = nullptr;

}  // namespace

RootMessages::RootMessages() : outer_(std::exchange(current, this)) {
  static std::once_flag installed;
  std::call_once(installed, [] {
    ROOT::GetROOT();  // installs a handler of its own the first time
    usual_handler = SetErrorHandler(handle);
  });
}

RootMessages::~RootMessages() { current = outer_; }

void RootMessages::handle(int level, bool abort, const char* location, const char* message) {
  if (current == nullptr) return usual_handler(level, abort, location, message);
  if (abort) {
    DefaultErrorHandler(level, false, location, message);
    std::abort();
  }
  if (level < kError || !current->first_error_.empty()) return;
  current->errno_ = level >= kSysError ? errno : 0;
  current->first_error_ = message;
}

void RootMessages::check(const std::string& action) const {
  if (first_error_.empty()) return;
  if (errno_ != 0) {
    errno = errno_;
    throw_system_error(action);
  }
  throw Error("root_error", std::format("cannot {}: {}.", action, first_error_));
}

}  // namespace hepherd
