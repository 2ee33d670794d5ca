#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>

#include "loading/compiler.h"

namespace hepherd::loading {

struct Built {
  std::filesystem::path library;
  Compiled compiled;
};

/// The libraries that were built from one source's name and content, wherever it lay. Each is a
/// folder that appears by one rename and never changes, so jobs need no lock.
class Cache {
 public:
  explicit Cache(const std::filesystem::path& source);

  /// Creates it if need be; throws an `Error` if the environment names none.
  const std::filesystem::path& folder() const;

  /// The library whose headers all are as they were.
  std::optional<Built> find() const;
  /// Takes over the library's folder, which is in `folder()`, and says where the library is now.
  /// It leaves it where it is if that fails, or if a file has changed since this object was made.
  std::filesystem::path keep(const Built& built) const;

 private:
  std::optional<Built> read_entry(const std::filesystem::path& entry) const;

  std::filesystem::path source_;
  std::filesystem::path folder_;
  std::chrono::nanoseconds began_;
  std::string source_digest_;
  std::string key_;
};

}  // namespace hepherd::loading
