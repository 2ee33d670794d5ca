#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace hepherd {

/// A failure that users see: a stable code, and a message that names the thing and what to do.
class Error : public std::runtime_error {
 public:
  Error(std::string code, const std::string& message)
      : std::runtime_error(message), code_(std::move(code)) {}
  const std::string& code() const { return code_; }

 private:
  std::string code_;
};

/// The job or the call is wrong. Thrown before anything is written.
class Refusal : public Error {
 public:
  Refusal(std::string code, const std::string& place, const std::string& problem)
      : Error(std::move(code), place.empty() ? problem : place + ": " + problem) {}
};

/// Throws for a failed system call, with a code chosen by `errno`: "cannot <action>: <reason>".
[[noreturn]] void throw_system_error(const std::string& action);

/// The text of the exception that is being handled.
std::string current_exception_text();

}  // namespace hepherd
