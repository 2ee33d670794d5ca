#include "steps/index_names.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <string_view>

namespace hepherd {
namespace {

constexpr const char* name_separators = "_.:";

std::string lowered(std::string text) {
  for (char& letter : text)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

std::string singular(const std::string& collection) {
  std::string name = lowered(collection);
  if (name.size() > 2 && name.ends_with('s')) name.pop_back();
  return name;
}

/// In lower case.
std::set<std::string> collections_in(const Scope& scope) {
  std::set<std::string> names;
  for (const ColumnId id : scope.visible()) {
    const std::string& name = scope[id].name;
    const auto length = name.find_first_of(name_separators);
    if (scope[id].counter && length != std::string::npos)
      names.insert(lowered(name.substr(0, length)));
  }
  return names;
}

/// If `name` has `word` beside "idx" or the like, the name up to that word's end; else empty.
std::string_view up_to_indexed(std::string_view name, std::string_view word) {
  for (auto at = name.find(word); at != std::string::npos; at = name.find(word, at + 1)) {
    std::string_view before = name.substr(0, at);
    std::string_view after = name.substr(at + word.size());
    if (after.starts_with('s')) after.remove_prefix(1);
    const auto up_to_word = name.substr(0, name.size() - after.size());
    if (after.starts_with('_')) after.remove_prefix(1);
    if (before.ends_with('_')) before.remove_suffix(1);
    for (const std::string_view mark : {"idx", "index", "indices"}) {
      if (after.starts_with(mark) || before.ends_with(mark)) return up_to_word;
    }
  }
  return {};
}

/// As LHE, HepMC, Pythia and Delphes name a particle's relatives.
bool is_relative(std::string_view name, const std::string& collection) {
  static const std::set<std::string_view> relatives{
      "mother", "mother1", "mother2", "daughter1", "daughter2", "parent", "m1", "m2", "d1", "d2"};
  const auto end = name.find_first_of(name_separators);
  return end != std::string::npos && name.substr(0, end) == collection &&
         relatives.contains(name.substr(end + 1));
}

/// Of a table of links such as `FatJetPFCands`, whose `jetIdx` points into `FatJet`; else empty.
std::string linked_collection(std::string_view name, const std::set<std::string>& collections) {
  const std::string_view table = name.substr(0, name.find_first_of(name_separators));
  const std::string_view rest = name.substr(std::min(table.size() + 1, name.size()));
  std::string found;
  for (const std::string& each : collections) {
    const bool is_meant =
        rest.ends_with("idx") && rest.size() > 3 && each.ends_with(rest.substr(0, rest.size() - 3));
    if (is_meant && table != each && table.starts_with(each)) found = each;
  }
  return found;
}

}  // namespace

bool looks_like_index(const std::string& column, const std::string& collection,
                      const Scope& scope) {
  static const std::map<std::string, std::string> short_forms{{"electron", "_ele"},
                                                              {"muon", "_mu"}};
  const std::string name = lowered(column);
  const std::string target = singular(collection);
  if (is_relative(name, lowered(collection))) return true;
  if (name.find("idx") == std::string::npos && name.find("ind") == std::string::npos) return false;
  const auto collections = collections_in(scope);
  if (const auto linked = linked_collection(name, collections); !linked.empty())
    return linked == lowered(collection);
  if (short_forms.contains(target) && !up_to_indexed(name, short_forms.at(target)).empty())
    return true;
  const std::string_view up_to_target = up_to_indexed(name, target);
  return !up_to_target.empty() && std::ranges::none_of(collections, [&](const std::string& other) {
    return other.size() > collection.size() && up_to_target.ends_with(other);
  });
}

bool looks_like_count(const std::string& column, const std::string& collection) {
  const std::string name = lowered(column);
  for (const std::string& word : {singular(collection), singular(collection) + 's'}) {
    if (name == "n" + word || name == "n_" + word || name == word + "_n" || name == word + "_size")
      return true;
  }
  return false;
}

}  // namespace hepherd
