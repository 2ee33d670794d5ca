#include "steps/index_names.h"

#include <algorithm>
#include <cctype>
#include <string_view>

namespace hepherd {
namespace {

std::string lowered(std::string text) {
  for (char& letter : text)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

bool is_of_longer_collection(std::string_view up_to_name, std::size_t name_length,
                             const Scope& scope) {
  return std::ranges::any_of(scope.visible(), [&](ColumnId id) {
    const std::string& name = scope[id].name;
    const auto length = name.find_first_of("_.");
    return scope[id].counter && length != std::string::npos && length > name_length &&
           up_to_name.ends_with(lowered(name.substr(0, length)));
  });
}

}  // namespace

bool looks_like_index(const std::string& column, const std::string& collection,
                      const Scope& scope) {
  const std::string name = lowered(column);
  std::string target = lowered(collection);
  if (target.size() > 2 && target.ends_with('s')) target.pop_back();
  for (auto at = name.find(target); at != std::string::npos; at = name.find(target, at + 1)) {
    std::string_view before = std::string_view(name).substr(0, at);
    std::string_view after = std::string_view(name).substr(at + target.size());
    if (after.starts_with('s')) after.remove_prefix(1);
    const auto up_to_name = std::string_view(name).substr(0, name.size() - after.size());
    if (after.starts_with('_')) after.remove_prefix(1);
    if (before.ends_with('_')) before.remove_suffix(1);
    for (const std::string_view word : {"idx", "index", "indices"}) {
      if ((after.starts_with(word) || before.ends_with(word)) &&
          !is_of_longer_collection(up_to_name, collection.size(), scope)) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace hepherd
