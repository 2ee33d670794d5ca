#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hepherd::loading {

/// The files that a rule written by the compiler's -MD depends on, each once, in order.
std::vector<std::string> prerequisites_of(std::string_view rule);

/// The names in quotes on lines with `#include` or `__has_include`, whether or not they are live.
std::vector<std::string> quoted_includes(const std::string& source);

}  // namespace hepherd::loading
