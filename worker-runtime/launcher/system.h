#pragma once

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <string>
#include <system_error>
#include <utility>

// The toolchain's kernel headers are older than most of what the launcher asks of the kernel, so
// its files spell out the numbers and structures of the kernel's interface.
#ifndef __x86_64__
#error "the system call numbers are those of x86-64"
#endif

namespace hepherd::launcher {

namespace fs = std::filesystem;

/// Passes on a system call's result, or throws its error.
template <class Result>
Result checked(Result result, const std::string& action) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "cannot " + action);
  return result;
}

/// Both are absolute and free of links. A folder is within itself.
inline bool is_within(const fs::path& path, const fs::path& folder) {
  const std::string& outer = folder.native();
  const std::string& inner = path.native();
  return inner.starts_with(outer) &&
         (inner.size() == outer.size() || outer.ends_with('/') || inner[outer.size()] == '/');
}

class Descriptor {
 public:
  explicit Descriptor(long number = -1) : number_(static_cast<int>(number)) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  int get() const { return number_; }
  bool is_open() const { return number_ >= 0; }

 private:
  int number_;
};

}  // namespace hepherd::launcher
