#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "io/access/input_bytes.h"

// The partial answers of HTTP: RFC 9110, section 14.
namespace hepherd {

struct ContentRange {
  ByteSpan span;
  /// Empty if the server does not know it.
  std::optional<std::uint64_t> file_bytes;
};

std::optional<ContentRange> parse_content_range(std::string_view value);

/// Empty unless this `Content-Type` is `multipart/byteranges`.
std::string_view multipart_boundary(std::string_view content_type);

/// Gives the next bytes of a body, which last until the next call; none at its end.
using BodySource = std::function<std::string_view()>;
/// Takes bytes of a part, and their position in the file.
using PartSink = std::function<void(const ContentRange&, std::uint64_t, std::string_view)>;

enum class BodyEnd { whole, cut, malformed };

/// After `malformed`, nothing that `take` was given can be trusted.
BodyEnd read_multipart(std::string_view boundary, const BodySource& next, const PartSink& take);

}  // namespace hepherd
