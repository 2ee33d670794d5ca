#include "io/text/cursor.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <format>

namespace hepherd::text {

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string with_clean_lines(std::string_view text) {
  std::string clean;
  for (Cursor lines(text); !lines.at_end();) {
    std::string_view line = lines.line();
    while (!line.empty() && is_space(line.back())) line.remove_suffix(1);
    clean.append(line).push_back('\n');
  }
  return clean;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t most_letters = 60;
  const std::string_view line = trimmed(Cursor(text).line());
  std::string shown(line.substr(0, most_letters));
  std::ranges::replace_if(shown, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return "'" + shown + (line.size() > most_letters ? "...'" : "'");
}

std::optional<double> to_real(std::string_view word) {
  double value = 0;
  if (const auto read = std::from_chars(word.begin(), word.end(), value);
      read.ec == std::errc{} && read.ptr == word.end()) {
    return value;
  }
  if (word.empty() || word.find_first_not_of("+-.0123456789eEdD") != std::string_view::npos) {
    return std::nullopt;
  }
  std::string usual(word);
  std::ranges::replace_if(usual, [](char letter) { return letter == 'd' || letter == 'D'; }, 'e');
  // An exponent of three digits takes the place of its letter: 0.1234-100.
  const std::size_t sign = usual.find_last_of("+-");
  if (usual.size() > 4 && sign == usual.size() - 4 && is_digit(usual[sign - 1])) {
    usual.insert(sign, "e");
  }
  char* stop = nullptr;
  value = std::strtod(usual.c_str(), &stop);
  return *stop == '\0' && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::string_view Cursor::line() {
  const std::string_view text = rest().substr(0, rest().find('\n'));
  skip(std::min(text.size() + 1, rest().size()));
  return text;
}

std::string_view Cursor::word() {
  skip_blanks();
  const char* start = at_;
  while (!at_end() && !is_space(*at_) && *at_ != '<') ++at_;
  return {start, at_};
}

double Cursor::unusual_number(const char* what, std::size_t integer_bytes) {
  const std::string_view text = word();
  if (text.empty()) throw BadText(std::format("{} is missing", what));
  const auto value = to_real(text);
  const double limit = integer_bytes == 4 ? 0x1p31 : 0x1p53;
  if (value && (integer_bytes == 0 || (*value == std::trunc(*value) && std::abs(*value) < limit))) {
    return *value;
  }
  throw BadText(std::format("{} is {}, which is no {}number", what, excerpt(text),
                            integer_bytes == 0 ? "" : "whole "));
}

}  // namespace hepherd::text
