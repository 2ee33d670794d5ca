#include "loading/digest.h"

#include <xxhash.h>

#include <format>

#include "core/error.h"
#include "core/file.h"

namespace hepherd::loading {

std::string digest_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return std::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string digest_of_file(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return "";
  try {
    return digest_of(read_text(path));
  } catch (const Error&) {
    return "";
  }
}

}  // namespace hepherd::loading
