#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "io/text/cursor.h"

// LHE files look like XML, but generators put any text between the tags, so no XML parser reads
// them.
namespace hepherd::text {

struct Tag {
  std::string_view name;
  std::string_view attributes;
  bool closes = false;
  /// All of it, with the brackets.
  std::string_view text;

  bool opens(std::string_view wanted) const { return !closes && name == wanted; }
  /// Trimmed. Nothing if it has none of that name.
  std::optional<std::string_view> attribute(std::string_view wanted) const;
  /// What a weight goes by.
  std::optional<std::string_view> id() const;
};

/// The tag that `text` starts with, if it starts with a whole one.
std::optional<Tag> tag_at(std::string_view text);

/// The length of the XML comment or CDATA section that `text` starts with: 0 if there is none, and
/// `npos` if it does not end.
std::size_t comment_bytes(std::string_view text);

/// A tag that gives a file its structure.
struct Landmark {
  enum Kind : std::uint8_t { document, document_end, init, init_end, event, event_end };
  Kind kind;
  std::size_t begin;
  std::size_t end;
};

/// The first from `from` on that is in no comment, nor in a line that starts with `#`.
std::optional<Landmark> next_landmark(std::string_view text, std::size_t from);

/// What lies between events.
struct Gap {
  bool opens_group = false;
  /// It has a line of numbers, as an event does that has lost its tags.
  bool has_numbers = false;
  bool ends_inside_markup = false;
};

/// Moves to the next `<event>`, or else to the end.
Gap skip_gap(Cursor& cursor);

/// Moves over space and comments, to a line's first number.
void skip_comments(Cursor& cursor, std::string* kept = nullptr);

/// Throws unless the line has no more words.
void expect_line_end(Cursor& cursor, const char* line);

/// Adds the lines of `text` that are not blank, trimmed, with a newline between any two.
void keep_lines(std::string_view text, std::string& kept);

}  // namespace hepherd::text
