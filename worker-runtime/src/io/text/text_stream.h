#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/buffer.h"
#include "core/error.h"
#include "io/access/input_bytes.h"
#include "io/text/decoder.h"

namespace hepherd::text {

/// Of one event, or of a header.
inline constexpr std::size_t most_window_bytes = std::size_t{256} << 20;

/// A window that moves over a file's text, decompressed. What it has shown before it finds damage
/// does not depend on how it was moved.
class TextStream {
 public:
  /// `file` must outlive it. The window starts empty.
  explicit TextStream(InputBytes& file);

  const std::string& path() const { return file_.path(); }
  std::string_view compression() const { return decoder_ ? decoder_->name() : "none"; }
  /// It lasts until `grow`.
  std::string_view text() const { return {window_.as<char>() + start_, window_.size() - start_}; }
  void drop(std::size_t bytes) { start_ += bytes; }
  /// At least doubles the window, so that to search it anew each time takes linear time. False if
  /// there is no more text; it throws instead if that is for damage.
  bool grow();
  /// About how much of the file has been dropped, from 0 to 1.
  double share_dropped() const;

  /// `where` follows "it ends".
  Error truncated(const std::string& where) const;
  Error corrupt(const std::string& problem) const;

 private:
  bool read_more();
  void add_chunk();
  /// Returns whether there may be more.
  bool decode_into(std::span<char>& out);

  InputBytes& file_;
  std::uint64_t position_ = 0;
  Buffer read_;
  std::span<char> unused_;
  std::unique_ptr<Decoder> decoder_;
  bool in_member_ = false;
  bool ended_ = false;
  std::optional<Error> damage_;
  Buffer window_;
  std::size_t start_ = 0;
  std::uint64_t text_bytes_ = 0;
};

/// The file is not what it was.
Error changed(const std::string& path);

}  // namespace hepherd::text
