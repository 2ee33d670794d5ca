#pragma once

#include <string>
#include <vector>

namespace hepherd {

/// A sentence, with a space before it, that offers the nearest name; empty if none is near.
std::string did_you_mean(const std::string& name, const std::vector<std::string>& known);

bool is_glob(const std::string& pattern);

/// Whether `name` is `pattern`, or matches it as a glob.
bool matches(const std::string& pattern, const std::string& name);

inline constexpr std::size_t most_listed_names = 8;

/// The first few names, quoted, with commas between them.
std::string list_names(const std::vector<std::string>& names, std::size_t most = most_listed_names);

}  // namespace hepherd
