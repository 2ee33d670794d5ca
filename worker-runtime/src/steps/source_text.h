#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hepherd {

/// What can be told of an expression from its tokens, before it is compiled.
struct SourceText {
  struct Name {
    std::string text;
    /// After a type, as in `auto x`.
    bool declared = false;
    /// Followed by `[`.
    bool indexed = false;
    /// Followed by `(`.
    bool called = false;
  };

  /// Views into the scanned text, without comments or a last `;`.
  std::vector<std::string_view> tokens;
  /// The identifiers that could be columns: not members, not qualified, not in strings or comments.
  std::vector<Name> names;
  /// Statements with their own `return`, not a single expression.
  bool is_body = false;
  /// Says which bracket or quote has no partner; empty if all have.
  std::string imbalance;

  bool mentions(const std::string& name) const;
};

SourceText scan(std::string_view expression);

}  // namespace hepherd
