#include "io/text/lhe_markup.h"

#include <algorithm>
#include <format>

namespace hepherd::text {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

bool starts_name(char letter) {
  return ('a' <= letter && letter <= 'z') || ('A' <= letter && letter <= 'Z') || letter == '?';
}

/// It looks only so far back, or one long line would take quadratic time.
bool is_in_hash_line(std::string_view text, std::size_t position) {
  constexpr std::size_t most_bytes = 1024;
  const std::size_t from = position - std::min(position, most_bytes);
  const std::string_view before = text.substr(from, position - from);
  const std::size_t newline = before.rfind('\n');
  if (newline == nowhere && from > 0) return false;
  return trimmed(before.substr(newline + 1)).starts_with('#');
}

}  // namespace

std::optional<std::string_view> Tag::attribute(std::string_view wanted) const {
  std::string_view rest = attributes;
  for (std::size_t equals = rest.find('='); equals != nowhere; equals = rest.find('=')) {
    const std::string_view key = trimmed(rest.substr(0, equals));
    rest = trimmed(rest.substr(equals + 1));
    std::string_view value;
    if (rest.starts_with('"') || rest.starts_with('\'')) {
      value = rest.substr(1, rest.find(rest.front(), 1) - 1);
      rest.remove_prefix(std::min(value.size() + 2, rest.size()));
    } else {
      value = Cursor(rest).word();
      rest.remove_prefix(value.size());
    }
    if (key == wanted) return trimmed(value);
  }
  return std::nullopt;
}

std::optional<std::string_view> Tag::id() const {
  const auto found = attribute("id");
  return found ? found : attribute("name");
}

std::optional<Tag> tag_at(std::string_view text) {
  if (text.size() < 3 || text.front() != '<') return std::nullopt;
  const bool closes = text[1] == '/';
  const std::size_t start = closes ? 2 : 1;
  if (!starts_name(text[start])) return std::nullopt;
  std::size_t end = start;
  while (end < text.size() && text[end] != '>' && text[end] != '<') ++end;
  if (end == text.size() || text[end] == '<') return std::nullopt;
  std::size_t name_end = start;
  while (name_end < end && !is_space(text[name_end]) && text[name_end] != '/') ++name_end;
  return Tag{text.substr(start, name_end - start), text.substr(name_end, end - name_end), closes,
             text.substr(0, end + 1)};
}

std::size_t comment_bytes(std::string_view text) {
  const bool is_data = text.starts_with("<![CDATA[");
  if (!is_data && !text.starts_with("<!--")) return 0;
  const std::size_t end = text.find(is_data ? "]]>" : "-->", 4);
  return end == nowhere ? nowhere : end + 3;
}

std::optional<Landmark> next_landmark(std::string_view text, std::size_t from) {
  for (std::size_t at = text.find('<', from); at != nowhere; at = text.find('<', at + 1)) {
    if (at + 2 >= text.size()) break;
    // Most tags are those of weights.
    const char first = text[at + (text[at + 1] == '/' ? 2 : 1)];
    if (first != 'e' && first != '!' && first != 'i' && first != 'L') continue;
    if (is_in_hash_line(text, at)) continue;
    const std::size_t comment = comment_bytes(text.substr(at));
    if (comment == nowhere) break;
    if (comment > 0) {
      at += comment - 1;
    } else if (const auto tag = tag_at(text.substr(at))) {
      const auto found = [&](Landmark::Kind opening, Landmark::Kind closing) {
        return Landmark{tag->closes ? closing : opening, at, at + tag->text.size()};
      };
      if (tag->name == "event") return found(Landmark::event, Landmark::event_end);
      if (tag->name == "init") return found(Landmark::init, Landmark::init_end);
      if (tag->name == "LesHouchesEvents") return found(Landmark::document, Landmark::document_end);
    }
  }
  return std::nullopt;
}

Gap skip_gap(Cursor& cursor) {
  Gap gap;
  for (skip_comments(cursor); !cursor.at_end(); skip_comments(cursor)) {
    const std::string_view rest = cursor.rest();
    if (const auto tag = tag_at(rest)) {
      if (tag->opens("event")) break;
      gap.opens_group |= tag->opens("eventgroup");
      gap.ends_inside_markup = false;
      cursor.skip(tag->text.size());
      continue;
    }
    gap.has_numbers |= is_digit(rest[rest.starts_with('-') && rest.size() > 1 ? 1 : 0]);
    gap.ends_inside_markup |= rest.starts_with('<');
    cursor.skip(std::min(rest.find_first_of("<\n", 1), rest.size()));
  }
  return gap;
}

void skip_comments(Cursor& cursor, std::string* kept) {
  while (true) {
    cursor.skip_space();
    std::string_view comment;
    if (cursor.peek() == '#') {
      comment = cursor.line();
    } else {
      const std::size_t bytes = cursor.peek() == '<' ? comment_bytes(cursor.rest()) : 0;
      if (bytes == 0 || bytes == nowhere) return;
      comment = cursor.rest().substr(0, bytes);
      cursor.skip(bytes);
    }
    if (kept != nullptr) keep_lines(comment, *kept);
  }
}

void expect_line_end(Cursor& cursor, const char* line) {
  cursor.skip_blanks();
  const char next = cursor.peek();
  if (next == '\n' || next == '#' || next == '<' || cursor.at_end()) return;
  throw BadText(
      std::format("{} goes on after its last number, with {}", line, excerpt(cursor.rest())));
}

void keep_lines(std::string_view text, std::string& kept) {
  for (Cursor lines(text); !lines.at_end();) {
    const std::string_view line = trimmed(lines.line());
    if (line.empty()) continue;
    if (!kept.empty()) kept += '\n';
    kept += line;
  }
}

}  // namespace hepherd::text
