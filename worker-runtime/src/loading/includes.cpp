#include "loading/includes.h"

#include <algorithm>
#include <unordered_set>

namespace hepherd::loading {

std::vector<std::string> prerequisites_of(std::string_view rule) {
  std::vector<std::string> files;
  std::unordered_set<std::string> seen;
  std::string file;
  const auto end_file = [&] {
    if (!file.empty() && seen.insert(file).second) files.push_back(file);
    file.clear();
  };
  for (std::size_t at = rule.find(':') + 1; at < rule.size(); ++at) {
    const std::size_t end = std::min(rule.find_first_not_of('\\', at), rule.size() - 1);
    const std::size_t backslashes = end - at;
    const char next = rule[at = end];
    if (next == ' ' || next == '\t') {
      // Backslashes before a blank are doubled, and one more makes it part of the name.
      file.append(backslashes / 2, '\\');
      if (backslashes % 2 == 1) {
        file += next;
      } else {
        end_file();
      }
    } else if (next == '\n') {
      end_file();
    } else {
      file.append(next == '#' && backslashes > 0 ? backslashes - 1 : backslashes, '\\');
      file += next;
      if (next == '$') ++at;  // it is doubled
    }
  }
  end_file();
  return files;
}

std::vector<std::string> quoted_includes(const std::string& source) {
  constexpr std::string_view word = "include";
  std::vector<std::string> names;
  for (auto at = source.find(word); at != std::string::npos; at = source.find(word, at + 1)) {
    const auto open = source.find_first_not_of(" \t(", at + word.size());
    if (open == std::string::npos || source[open] != '"') continue;
    const auto close = source.find_first_of("\"\n", open + 1);
    if (close != std::string::npos && source[close] == '"') {
      names.push_back(source.substr(open + 1, close - open - 1));
    }
  }
  return names;
}

}  // namespace hepherd::loading
