#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace hepherd::text {

/// Text that breaks its format. Its message is a clause, which does not name the file.
class BadText : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

inline bool is_space(char letter) { return static_cast<unsigned char>(letter) <= ' '; }
inline bool is_digit(char letter) { return '0' <= letter && letter <= '9'; }
std::string_view trimmed(std::string_view text);
/// Without its lines' trailing blanks and carriage returns.
std::string with_clean_lines(std::string_view text);
/// The start of a first line, in quotes and fit to print.
std::string excerpt(std::string_view text);

/// Of a whole word. It may have a plus sign, or an exponent as Fortran writes them.
std::optional<double> to_real(std::string_view word);

/// Reads words and lines off the front of a text. A `<` ends a word, as a blank does.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : at_(text.data()), end_(at_ + text.size()) {}

  std::string_view rest() const { return {at_, end_}; }
  bool at_end() const { return at_ == end_; }
  /// Zero at the end.
  char peek() const { return at_end() ? '\0' : *at_; }
  void skip(std::size_t bytes) { at_ += bytes; }
  /// Those within a line; and line ends too.
  void skip_blanks() {
    while (!at_end() && is_space(*at_) && *at_ != '\n') ++at_;
  }
  void skip_space() {
    while (!at_end() && is_space(*at_)) ++at_;
  }
  /// What is left of this line, without its end.
  std::string_view line();
  /// Empty at a line's end.
  std::string_view word();

  /// The next word of this line, or `BadText` that calls it `what`.
  template <class T>
  T number(const char* what) {
    skip_blanks();
    T value{};
    const auto [end, error] = std::from_chars(at_, end_, value);
    if (error != std::errc{} || (end != end_ && !is_space(*end))) [[unlikely]] {
      return static_cast<T>(unusual_number(what, std::is_integral_v<T> ? sizeof(T) : 0));
    }
    at_ = end;
    return value;
  }

 private:
  /// `integer_bytes` is 0 for a real one.
  double unusual_number(const char* what, std::size_t integer_bytes);

  const char* at_;
  const char* end_;
};

}  // namespace hepherd::text
