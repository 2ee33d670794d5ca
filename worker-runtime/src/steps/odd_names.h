#pragma once

#include <map>
#include <string>

#include "steps/scope.h"

namespace hepherd {

/// An expression in which every column has a name that C++ takes.
struct Respelled {
  std::string text;
  /// The names that were made up.
  std::map<std::string, ColumnId> columns;
};

/// Finds the columns that are named in backticks, or plainly with dots or colons inside.
Respelled respell_odd_names(const std::string& expression, const std::string& place,
                            const Scope& scope);

}  // namespace hepherd
