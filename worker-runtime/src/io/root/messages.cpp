#include "io/root/messages.h"

#include <TError.h>
#include <TROOT.h>

#include <cerrno>
#include <cstdlib>
#include <format>
#include <utility>

#include "core/error.h"

namespace hepherd {
namespace {

RootMessages* current = nullptr;

}  // namespace

RootMessages::RootMessages() : outer_(std::exchange(current, this)) {
  ROOT::GetROOT();  // installs a handler of its own the first time
  outer_handler_ = SetErrorHandler(handle);
}

RootMessages::~RootMessages() {
  SetErrorHandler(outer_handler_);
  current = outer_;
}

void RootMessages::handle(int level, bool abort, const char* location, const char* message) {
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
