#include "steps/source_text.h"

#include <algorithm>
#include <cctype>
#include <format>
#include <string_view>

namespace hepherd {
namespace {

bool is_digit(char letter) { return std::isdigit(static_cast<unsigned char>(letter)) != 0; }

bool in_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// The length of the token or comment that `text` starts with; npos if it is never closed.
std::size_t token_length(std::string_view text) {
  std::size_t length = 1;
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) {
    const auto end = text.find("*/", 2);
    return end == std::string_view::npos ? end : end + 2;
  }
  if (text.starts_with("::") || text.starts_with("->")) return 2;
  if (text[0] == '`') {
    const auto end = text.find('`', 1);
    return end == std::string_view::npos ? end : end + 1;
  }
  if (text[0] == '"' || text[0] == '\'') {
    while (length < text.size() && text[length] != text[0]) length += text[length] == '\\' ? 2 : 1;
    return length < text.size() ? length + 1 : std::string_view::npos;
  }
  if (in_word(text[0])) {
    const auto goes_on = [&](char letter) {
      return in_word(letter) || (is_digit(text[0]) && (letter == '.' || letter == '\''));
    };
    while (length < text.size() && goes_on(text[length])) ++length;
  }
  return length;
}

}  // namespace

bool SourceText::mentions(const std::string& name) const {
  return std::ranges::count(names, name, &Name::text) != 0;
}

SourceText scan(std::string_view expression) {
  SourceText result;
  auto& tokens = result.tokens;
  for (std::string_view rest = expression; !rest.empty();) {
    const std::size_t length = token_length(rest);
    if (length == std::string_view::npos) {
      result.imbalance = std::format("a {} is never closed", rest[0] == '/' ? "comment" : "quote");
      return result;
    }
    const bool blank = std::isspace(static_cast<unsigned char>(rest[0])) != 0 ||
                       rest.starts_with("//") || rest.starts_with("/*");
    if (!blank) tokens.push_back(rest.substr(0, length));
    rest.remove_prefix(length);
  }
  while (!tokens.empty() && tokens.back() == ";") tokens.pop_back();

  constexpr std::string_view opening = "([{";
  constexpr std::string_view closing = ")]}";
  std::string open;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view token = tokens[i];
    const std::string_view before = i > 0 ? tokens[i - 1] : "";
    const std::string_view after = i + 1 < tokens.size() ? tokens[i + 1] : "";
    if (opening.find(token[0]) != std::string_view::npos) {
      open += token[0];
    } else if (const auto kind = closing.find(token[0]); kind != std::string_view::npos) {
      if (open.empty() || open.back() != opening[kind]) {
        result.imbalance = std::format("a '{}' has no '{}' before it", token, opening[kind]);
        return result;
      }
      open.pop_back();
    } else if (token == "return") {
      // A lambda's return is inside a call's parentheses, or the text goes on after its braces.
      const bool in_call = open.find('(') != std::string::npos;
      result.is_body |= open.empty() || (!in_call && tokens.back() == "}");
    } else if (in_word(token[0]) && !is_digit(token[0]) && before != "." && before != "->" &&
               before != "::" && after != "::") {
      const bool declared = !before.empty() && in_word(before[0]) && before != "return" &&
                            before != "else" && before != "and" && before != "or" &&
                            before != "not";
      result.names.push_back({std::string(token), declared, after == "[", after == "("});
    }
  }
  if (!open.empty()) result.imbalance = std::format("a '{}' is never closed", open.back());
  return result;
}

}  // namespace hepherd
