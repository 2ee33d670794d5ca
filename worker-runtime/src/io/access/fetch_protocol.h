#pragma once

#include <cstdint>
#include <span>

#include "core/buffer.h"
#include "core/file.h"

// Between a job's processes and its fetcher. They share one socket, the door, through which a
// caller hands over a new socket for each call. So no state is shared that a fork could spoil.
namespace hepherd::fetch {

/// The start of a file, which comes with the answer to opening it.
constexpr std::size_t head_bytes = 16 << 10;
/// The limits of one call.
constexpr std::size_t most_bytes = 8 << 20, most_spans = 8192, most_name_bytes = 1 << 16;

/// Followed by the file's name, and by `ByteSpan`s in order and apart. With none, it opens the
/// file.
struct Question {
  /// What opening the file gave.
  std::uint64_t mark = 0;
  std::uint32_t name_bytes = 0;
  std::uint32_t spans = 0;
};

/// Followed by an error's code and message, or else by the bytes.
struct Answer {
  std::uint64_t file_bytes = 0;
  /// A hash of the file's size and head.
  std::uint64_t mark = 0;
  std::uint32_t code_bytes = 0;
  std::uint32_t message_bytes = 0;
};

/// These are false if the other end has gone.
[[nodiscard]] bool send_all(const Descriptor& socket, Bytes bytes);
[[nodiscard]] bool receive_all(const Descriptor& socket, std::span<std::byte> into);
[[nodiscard]] bool hand_over(int door, const Descriptor& socket);
/// `socket` is left closed by a message that held none.
[[nodiscard]] bool take_over(int door, Descriptor& socket);

template <class Plain>
std::span<std::byte> bytes_of(Plain& value) {
  return std::as_writable_bytes(std::span(&value, 1));
}

}  // namespace hepherd::fetch
