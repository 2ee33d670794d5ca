#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace hepherd::loading {

/// 128 bits, in hexadecimal.
std::string digest_of(std::string_view bytes);
/// Empty if there is no such file, or it cannot be read.
std::string digest_of_file(const std::filesystem::path& path);

}  // namespace hepherd::loading
