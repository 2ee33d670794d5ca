#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace hepherd {

struct ByteSpan {
  std::uint64_t position = 0;
  std::uint64_t size = 0;
};

/// The bytes of an input file, here or on a server. One thread uses it at a time. It may be
/// inherited through a fork, and leaves no thread running between calls. Every failure is an
/// `Error` that names the file.
class InputBytes {
 public:
  virtual ~InputBytes() = default;

  /// As the job gave it.
  virtual const std::string& path() const = 0;
  virtual std::uint64_t size() const = 0;
  /// False if the file ends first.
  [[nodiscard]] virtual bool try_read(std::uint64_t position, std::span<std::byte> into) = 0;
  /// Whether `prefetch` is worth calling.
  virtual bool is_remote() const { return false; }
  /// Says what the next reads are of, in any order, so that few requests can fetch it all.
  virtual void prefetch(std::span<const ByteSpan> /*spans*/) {}
  /// Of a local file; otherwise -1.
  virtual int descriptor() const { return -1; }
};

/// `path` is absolute, or a URL.
std::shared_ptr<InputBytes> open_input(const std::string& path);

}  // namespace hepherd
