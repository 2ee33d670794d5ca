#include "steps/odd_names.h"

#include <algorithm>
#include <cctype>
#include <format>

#include "core/error.h"
#include "core/names.h"
#include "steps/source_text.h"

namespace hepherd {
namespace {

/// A column, and the last token of its name.
struct Spelling {
  ColumnId column;
  std::size_t last;
};

/// The longest run such as `a.b:c`, from token `first` on, that names a column and no C++.
std::optional<Spelling> joined_name(const SourceText& source, std::size_t first,
                                    const Scope& scope) {
  const auto& tokens = source.tokens;
  const std::string head(tokens[first]);
  const auto is_local = [&](const SourceText::Name& name) {
    return name.declared && name.text == head;
  };
  const auto own = scope.find(head);
  if (!source.mentions(head) || std::ranges::any_of(source.names, is_local) ||
      (own && scope[*own].type == Type::object))
    return std::nullopt;
  std::optional<Spelling> found;
  for (std::size_t last = first + 2; last < tokens.size(); last += 2) {
    // After a column, a colon is that of `a ? b:c`.
    if (tokens[last - 1] != "." && (tokens[last - 1] != ":" || own)) break;
    const bool is_called = last + 1 < tokens.size() && tokens[last + 1] == "(";
    const auto id = scope.find(std::string(tokens[first].begin(), tokens[last].end()));
    if (id && !is_called) found = {*id, last};
  }
  return found;
}

ColumnId quoted_name(std::string_view token, const std::string& place, const Scope& scope) {
  const std::string name(token.substr(1, token.size() - 2));
  if (const auto id = scope.find(name)) return *id;
  throw Refusal(
      "unknown_column", place,
      std::format("unknown column '{}'.{}", name, did_you_mean(name, scope.visible_names())));
}

/// Like its real name, as the compiler's messages show it.
std::string identifier_for(ColumnId id, const SourceText& source, const Scope& scope,
                           Respelled& result) {
  std::string name = scope[id].name;
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  if (std::isalpha(static_cast<unsigned char>(name[0])) == 0) name.insert(0, "column_");
  do {
    name += '_';
  } while (name == "entry_" || name == "rng_" || source.mentions(name) ||
           result.columns.try_emplace(name, id).first->second != id);
  return name;
}

}  // namespace

Respelled respell_odd_names(const std::string& expression, const std::string& place,
                            const Scope& scope) {
  const SourceText source = scan(expression);
  const auto& tokens = source.tokens;
  Respelled result;
  const char* copied = expression.data();
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const bool is_member =
        i > 0 && (tokens[i - 1] == "." || tokens[i - 1] == "->" || tokens[i - 1] == "::");
    std::optional<Spelling> found;
    if (tokens[i].starts_with('`')) found = {quoted_name(tokens[i], place, scope), i};
    if (!found && !is_member) found = joined_name(source, i, scope);
    if (!found) continue;
    result.text.append(copied, tokens[i].begin());
    result.text += identifier_for(found->column, source, scope, result);
    i = found->last;
    copied = tokens[i].data() + tokens[i].size();
  }
  result.text += copied;
  return result;
}

}  // namespace hepherd
