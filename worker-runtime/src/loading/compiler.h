#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace hepherd::loading {

/// What compiling a source showed. Paths are absolute, or start at the source's folder, so that
/// all of it holds for a copy of that folder.
struct Compiled {
  /// The source, then the headers that came with neither hepherd nor its toolchain.
  std::vector<std::string> own_files;
  std::vector<std::string> other_headers;
  std::vector<std::string> warnings;
};

/// Differs whenever the compiler or its flags do.
std::string describe_compiler();

/// Builds `library`, using its folder for temporary files. Throws an `Error` with the compiler's
/// messages; its code is `bad_processor` if the source is to blame.
Compiled compile_source(const std::filesystem::path& source, const std::filesystem::path& library);

}  // namespace hepherd::loading
