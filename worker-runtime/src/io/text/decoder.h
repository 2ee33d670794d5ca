#pragma once

#include <memory>
#include <span>
#include <stdexcept>
#include <string_view>

namespace hepherd::text {

/// Compressed bytes that are wrong. Its text is a clause.
class BadCompression : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

/// Decompresses the members of a file, one after the other.
class Decoder {
 public:
  virtual ~Decoder() = default;

  /// `gzip`, `zstd` or `xz`.
  virtual std::string_view name() const = 0;
  /// Goes as far as it can, and drops from both spans what it has used, even if it throws. Returns
  /// whether a member ended there; a next call then starts another.
  virtual bool decode(std::span<char>& in, std::span<char>& out) = 0;
};

/// By a file's first bytes. Null if they are of no known compression.
std::unique_ptr<Decoder> decoder_for(std::string_view start);

}  // namespace hepherd::text
