#include "io/access/byte_ranges.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <string>

namespace hepherd {
namespace {

/// Of all that comes between two parts' bytes.
constexpr std::size_t most_heading_bytes = 16 << 10;

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

/// Takes `word`, which is in lower case, off the front of `text`, where it may be in any case.
bool take_word(std::string_view& text, std::string_view word) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  if (!std::ranges::equal(text.substr(0, word.size()), word, {}, lower)) return false;
  text.remove_prefix(word.size());
  return true;
}

bool take_number(std::string_view& text, std::uint64_t& number) {
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return failure == std::errc() && number < (std::uint64_t{1} << 63);
}

class Body {
 public:
  explicit Body(const BodySource& next) : next_(next) {}

  /// Empty at the end.
  std::string_view take(std::uint64_t most) {
    if (rest_.empty()) rest_ = next_();
    const std::string_view taken = rest_.substr(0, most);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  /// With its line end; without, if the body or `room` ends first.
  std::string line(std::size_t& room) {
    std::string text;
    for (; room > 0 && !text.ends_with('\n'); --room) {
      const std::string_view letter = take(1);
      if (letter.empty()) break;
      text += letter;
    }
    return text;
  }

 private:
  const BodySource& next_;
  std::string_view rest_;
};

}  // namespace

std::optional<ContentRange> parse_content_range(std::string_view value) {
  value = trimmed(value);
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::uint64_t total = 0;
  if (!take_word(value, "bytes")) return std::nullopt;
  value = trimmed(value);
  if (!take_number(value, first) || !take_word(value, "-") || !take_number(value, last) ||
      !take_word(value, "/") || last < first) {
    return std::nullopt;
  }
  const ByteSpan span{first, last - first + 1};
  if (value == "*") return ContentRange{span, std::nullopt};
  if (!take_number(value, total) || !value.empty() || last >= total) return std::nullopt;
  return ContentRange{span, total};
}

std::string_view multipart_boundary(std::string_view content_type) {
  if (!take_word(content_type, "multipart/byteranges")) return {};
  for (std::size_t at = 0; (at = content_type.find(';')) != std::string_view::npos;) {
    content_type = trimmed(content_type.substr(at + 1));
    if (!take_word(content_type, "boundary=")) continue;
    const char end = take_word(content_type, "\"") ? '"' : ';';
    return trimmed(content_type.substr(0, content_type.find(end)));
  }
  return {};
}

BodyEnd read_multipart(std::string_view boundary, const BodySource& next, const PartSink& take) {
  const std::string opening = "--" + std::string(boundary);
  Body body(next);
  for (bool is_first = true;; is_first = false) {
    std::size_t room = most_heading_bytes;
    std::optional<ContentRange> range;
    for (bool is_open = false, is_past_part = is_first;; is_past_part = true) {
      const std::string line = body.line(room);
      std::string_view text = trimmed(line);
      if (is_past_part && text == opening + "--") return BodyEnd::whole;
      if (!line.ends_with('\n')) return room == 0 ? BodyEnd::malformed : BodyEnd::cut;
      if (is_open) {
        if (text.empty()) break;
        if (take_word(text, "content-range:")) range = parse_content_range(text);
      } else if (is_past_part && text == opening) {
        is_open = true;
      } else if (!is_first && !text.empty()) {
        return BodyEnd::malformed;  // the last part was not as long as it said
      }
    }
    if (!range) return BodyEnd::malformed;
    for (std::uint64_t done = 0; done < range->span.size;) {
      const std::string_view bytes = body.take(range->span.size - done);
      if (bytes.empty()) return BodyEnd::cut;
      take(*range, range->span.position + done, bytes);
      done += bytes.size();
    }
  }
}

}  // namespace hepherd
