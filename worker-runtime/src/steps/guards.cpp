#include "steps/guards.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <optional>
#include <set>

namespace hepherd {
namespace {

bool is_one_of(std::string_view token, std::initializer_list<std::string_view> choices) {
  return std::ranges::count(choices, token) != 0;
}

bool is_name(std::string_view token) {
  return !token.empty() &&
         (std::isalpha(static_cast<unsigned char>(token[0])) || token[0] == '_') &&
         !is_one_of(token, {"return", "else", "auto", "const", "new", "delete", "operator", "case",
                            "do", "throw", "if", "for", "while", "switch", "and", "or", "not"});
}

class Rewriter {
 public:
  explicit Rewriter(const SourceText& source) : source_(source) {}

  /// `at(-1)` and past the end are empty.
  std::string_view at(std::ptrdiff_t i) const {
    return i >= 0 && i < std::ssize(source_.tokens) ? source_.tokens[std::size_t(i)] : "";
  }

  /// The first token of the name, call or parenthesis that ends with token `last`.
  std::optional<std::ptrdiff_t> operand_start(std::ptrdiff_t last) const {
    if (is_name(at(last))) {
      return is_one_of(at(last - 1), {".", "->", "::"}) ? operand_start(last - 2) : last;
    }
    if (!is_one_of(at(last), {")", "]"})) return std::nullopt;
    std::ptrdiff_t open = last;
    for (int depth = 1; depth > 0;) {
      --open;
      depth += int(is_one_of(at(open), {")", "]"})) - int(is_one_of(at(open), {"(", "["}));
    }
    const std::string_view before = at(open - 1);
    if (at(open) == "[" || is_name(before)) return operand_start(open - 1);
    // After these it may be a cast, a template's call, a lambda's or a statement's condition.
    if (is_one_of(before, {")", "]", "}", ">", "if", "for", "while", "switch"}))
      return std::nullopt;
    return open;
  }

  void check_operand(std::ptrdiff_t first, std::ptrdiff_t end) {
    std::string label;
    for (auto i = first; i < end; ++i) label += at(i);
    std::erase_if(label, [](char letter) { return letter == '"' || letter == '\\'; });
    before_[first] += "checked_(";
    after_[end - 1] += ", \"" + label.substr(0, 60) + "\")";
  }

  /// Makes the call at `i`, if it is to VecOps, one to the prelude's function of that name.
  void check_call(std::ptrdiff_t i) {
    std::ptrdiff_t first = i;
    if (at(i - 1) == "::" && at(i - 2) == "VecOps") first -= at(i - 4) == "ROOT" ? 4 : 2;
    if (is_one_of(at(first - 1), {".", "->", "::"})) return;
    for (auto qualifier = first; qualifier < i; ++qualifier) dropped_.insert(qualifier);
    after_[i].insert(0, "_");
  }

  std::string text() {
    std::string result;
    for (std::ptrdiff_t i = 0; i < std::ssize(source_.tokens); ++i) {
      if (i > 0) result.append(at(i - 1).end(), at(i).begin());  // spaces and comments
      result += before_[i];
      if (!dropped_.contains(i)) result += at(i);
      result += after_[i];
    }
    return result;
  }

 private:
  const SourceText& source_;
  std::map<std::ptrdiff_t, std::string> before_;
  std::map<std::ptrdiff_t, std::string> after_;
  std::set<std::ptrdiff_t> dropped_;
};

}  // namespace

std::string with_guards(const SourceText& source,
                        const std::function<bool(const std::string&)>& is_column) {
  Rewriter rewriter(source);
  const auto at = [&](std::ptrdiff_t i) { return rewriter.at(i); };
  // Names seen so far with no `[` or `(` after them. A C array is first seen where it is declared,
  // with a `[` that is no index.
  std::set<std::string_view> variables;
  for (std::ptrdiff_t i = 0; i < std::ssize(source.tokens); ++i) {
    if (is_name(at(i)) && !is_one_of(at(i + 1), {"[", "("})) variables.insert(at(i));
    if (is_one_of(at(i), {"Max", "Min", "Take"}) && !variables.contains(at(i)))
      rewriter.check_call(i);

    const bool indexes = at(i) == "[" && at(i + 1) != "]";
    const bool takes_end =
        at(i) == "." && is_one_of(at(i + 1), {"front", "back"}) && at(i + 2) == "(";
    const auto first = indexes || takes_end ? rewriter.operand_start(i - 1) : std::nullopt;
    if (!first || is_name(at(*first - 1)) || at(*first - 1) == "new") continue;
    const bool is_value = at(*first + 1) != "[" || variables.contains(at(*first)) ||
                          is_column(std::string(at(*first)));
    if (is_value) rewriter.check_operand(*first, i);
  }
  return rewriter.text();
}

}  // namespace hepherd
