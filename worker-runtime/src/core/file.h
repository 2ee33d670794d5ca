#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "core/buffer.h"

namespace hepherd {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();
  int get() const { return number_; }

 private:
  int number_;
};

/// A file read and written at explicit positions, so that forked processes can share it.
/// Every failure is an `Error` that names the file.
class File {
 public:
  /// `flags` as for open(2).
  File(std::string path, int flags);

  const std::string& path() const { return path_; }
  int descriptor() const { return descriptor_.get(); }
  std::uint64_t size() const;

  /// False if the file ends first.
  [[nodiscard]] bool try_read(std::uint64_t position, std::span<std::byte> into) const;
  void read(std::uint64_t position, std::span<std::byte> into) const;
  /// Shows `take` the bytes from `begin` to `end`, a little at a time.
  void read_in_blocks(std::uint64_t begin, std::uint64_t end,
                      const std::function<void(Bytes)>& take) const;
  void write(std::uint64_t position, Bytes bytes) const;
  void truncate(std::uint64_t size) const;
  void sync() const;

 private:
  std::string path_;
  Descriptor descriptor_;
};

/// False if it fails, with `errno` set.
[[nodiscard]] bool write_all(int descriptor, std::uint64_t position, Bytes bytes);

std::string read_text(const std::string& path);

/// Renames a file, and makes the new name survive a loss of power.
void rename_durably(const std::string& from, const std::string& to);

/// Gives `path` the new content in one step: a crash leaves the old file or the new one.
void replace_file(const std::string& path, std::string_view content, const std::string& scratch);

}  // namespace hepherd
