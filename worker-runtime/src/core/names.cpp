#include "core/names.h"

#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <format>

namespace hepherd {
namespace {

/// Edits between two names, where a swap of neighbours is one and a change of case is none.
std::size_t distance(const std::string& from, const std::string& to) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(from[i - 1])) ==
           std::tolower(static_cast<unsigned char>(to[j - 1]));
  };
  std::vector<std::size_t> older(to.size() + 1), previous(older), current(older);
  for (std::size_t j = 0; j <= to.size(); ++j) current[j] = j;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    older.swap(previous);
    previous.swap(current);
    current[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      current[j] =
          std::min({previous[j] + 1, current[j - 1] + 1, previous[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
        current[j] = std::min(current[j], older[j - 2] + 1);
      }
    }
  }
  return current.back();
}

}  // namespace

std::string did_you_mean(const std::string& name, const std::vector<std::string>& known) {
  const std::string* nearest = nullptr;
  std::size_t least = std::min<std::size_t>((name.size() + 1) / 3, 8) + 1;
  for (const auto& candidate : known) {
    if (candidate.size() + least <= name.size()) continue;
    if (const auto edits = distance(name, candidate); edits < least) {
      least = edits;
      nearest = &candidate;
    }
  }
  return nearest ? std::format(" Did you mean '{}'?", *nearest) : "";
}

bool is_glob(const std::string& pattern) {
  return pattern.find_first_of("*?[") != std::string::npos;
}

bool matches(const std::string& pattern, const std::string& name) {
  return pattern == name || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

std::string list_names(const std::vector<std::string>& names, std::size_t most) {
  std::string text;
  for (std::size_t i = 0; i < std::min(names.size(), most); ++i) {
    text += (i ? ", '" : "'") + names[i] + "'";
  }
  return names.size() > most ? std::format("{} and {} more", text, names.size() - most) : text;
}

}  // namespace hepherd
