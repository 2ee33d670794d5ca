#pragma once

#include <filesystem>
#include <string_view>

namespace hepherd::loading {

/// A new private folder, removed with what it holds unless it has been renamed.
class ScratchFolder {
 public:
  static constexpr std::string_view prefix = "hepherd-scratch-";

  /// Throws an `Error` if `parent` cannot be written, or libraries cannot be loaded from it.
  explicit ScratchFolder(const std::filesystem::path& parent);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace hepherd::loading
