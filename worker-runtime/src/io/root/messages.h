#pragma once

#include <string>

namespace hepherd {

/// ROOT reports failures by message, not by exception. While one of these lives, its thread's
/// errors are kept for it and nothing is printed.
class RootMessages {
 public:
  RootMessages();
  RootMessages(const RootMessages&) = delete;
  RootMessages& operator=(const RootMessages&) = delete;
  ~RootMessages();

  /// Empty if there was none.
  const std::string& first_error() const { return first_error_; }
  /// Throws if there was an error since this was made.
  void check(const std::string& action) const;

 private:
  static void handle(int level, bool abort, const char* location, const char* message);

  RootMessages* outer_;
  std::string first_error_;
  int errno_ = 0;
};

}  // namespace hepherd
