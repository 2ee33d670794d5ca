#include "io/text/text_stream.h"

#include <algorithm>
#include <cstring>
#include <format>

#include "core/meter.h"

namespace hepherd::text {
namespace {

/// A survey needs little of a file, and a scan of a remote one needs few requests.
constexpr std::uint64_t least_read_bytes = 64 << 10;
constexpr std::uint64_t most_read_bytes = 4 << 20;
constexpr std::size_t chunk_bytes = 64 << 10;

}  // namespace

Error changed(const std::string& path) {
  return {"input_changed", std::format("'{}' changed while the job ran.", path)};
}

TextStream::TextStream(InputBytes& file) : file_(file) {
  window_.resize(0);
  read_more();
  decoder_ = decoder_for({unused_.data(), unused_.size()});
}

bool TextStream::grow() {
  const std::size_t kept = text().size();
  if (kept >= most_window_bytes) {
    throw corrupt(std::format("its header or one event runs on for over {} MiB, which is the limit",
                              most_window_bytes >> 20));
  }
  std::memmove(window_.data(), window_.data() + start_, kept);
  window_.resize(kept);
  start_ = 0;
  while (!ended_ && window_.size() <= std::min(2 * kept, most_window_bytes)) add_chunk();
  if (window_.size() > kept) return true;
  if (damage_) throw Error(*damage_);
  return false;
}

double TextStream::share_dropped() const {
  const auto share = [](std::uint64_t part, std::uint64_t whole) {
    return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
  };
  return share(position_ - unused_.size(), file_.size()) *
         share(text_bytes_ - text().size(), text_bytes_);
}

bool TextStream::read_more() {
  const std::uint64_t wanted = std::clamp(position_, least_read_bytes, most_read_bytes);
  read_.resize(std::min(wanted, file_.size() - position_));
  if (read_.size() == 0) return false;
  if (!file_.try_read(position_, {read_.data(), read_.size()})) throw changed(path());
  position_ += read_.size();
  unused_ = {read_.as<char>(), read_.size()};
  return true;
}

void TextStream::add_chunk() {
  std::span out(reinterpret_cast<char*>(window_.extend(chunk_bytes)), chunk_bytes);
  try {
    while (!ended_ && !out.empty()) ended_ = !decode_into(out);
  } catch (const BadCompression& problem) {
    damage_ = corrupt(std::format("{} cannot decompress it: {}", compression(), problem.what()));
    ended_ = true;
  }
  window_.resize(window_.size() - out.size());
  text_bytes_ += chunk_bytes - out.size();
  if (decoder_) decompressed_bytes += chunk_bytes - out.size();
}

bool TextStream::decode_into(std::span<char>& out) {
  const bool has_input = !unused_.empty() || read_more();
  if (!decoder_) {
    const std::size_t bytes = std::min(unused_.size(), out.size());
    std::copy_n(unused_.begin(), bytes, out.begin());
    unused_ = unused_.subspan(bytes);
    out = out.subspan(bytes);
    return has_input;
  }
  if (!in_member_) {
    // Tapes and xz pad members with zeros.
    while (!unused_.empty() && unused_.front() == '\0') unused_ = unused_.subspan(1);
    if (unused_.empty()) return has_input;
  }
  const std::size_t room = out.size();
  in_member_ = !decoder_->decode(unused_, out);
  if (has_input || !in_member_ || out.size() < room) return true;
  damage_ = truncated(std::format("inside its {} stream", compression()));
  return false;
}

Error TextStream::truncated(const std::string& where) const {
  return {"truncated_input",
          std::format("'{}' is truncated: it ends {}. Copy or generate it again.", path(), where)};
}

Error TextStream::corrupt(const std::string& problem) const {
  return {"corrupt_input", std::format("'{}' is corrupt: {}.", path(), problem)};
}

}  // namespace hepherd::text
