#pragma once

#include <functional>
#include <string>

#include "steps/source_text.h"

namespace hepherd {

/// The expression's text with its indexes, `front`, `back`, `Max`, `Min` and `Take` checked against
/// the array's length. An array is a view into the batch: unchecked, they would read another
/// event's values, and which depends on the ranges. What cannot be told safely from tokens stays as
/// it is.
std::string with_guards(const SourceText& source,
                        const std::function<bool(const std::string&)>& is_column);

}  // namespace hepherd
