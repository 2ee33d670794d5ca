#include "steps/stream_columns.h"

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "core/error.h"
#include "core/names.h"

namespace hepherd {
namespace {

/// For `Muno_*`, the `Muon_*` that the columns' first parts offer.
std::string nearest_pattern(const std::string& pattern, const Scope& scope) {
  auto known = scope.visible_names();
  if (pattern.ends_with('*')) {
    for (auto& name : known) {
      const auto end = pattern.ends_with("_*") ? name.find('_') + 1 : pattern.size() - 1;
      name = name.substr(0, end) + "*";
    }
  }
  return did_you_mean(pattern, known);
}

std::set<ColumnId> matching(const std::vector<std::string>& patterns, const std::string& place,
                            const std::vector<ColumnId>& candidates, const Scope& scope,
                            std::vector<std::string>* warnings) {
  std::set<ColumnId> found;
  for (std::size_t i = 0; i < patterns.size(); ++i) {
    bool any = false;
    for (const ColumnId id : candidates) {
      if (!matches(patterns[i], scope[id].name)) continue;
      found.insert(id);
      any = true;
    }
    if (any) continue;
    const auto advice = scope.find(patterns[i])
                            ? " A defined column whose name starts with _ is never written."
                            : nearest_pattern(patterns[i], scope);
    const auto here = std::format("{}[{}]", place, i);
    const auto problem = std::format("no column matches '{}'.{}", patterns[i], advice);
    if (warnings == nullptr || !is_glob(patterns[i])) {
      throw Refusal("unknown_column", here, problem);
    }
    warnings->push_back(std::format("{}: {}", here, problem));
  }
  return found;
}

void check_writable(const std::vector<ColumnId>& chosen, const std::string& place,
                    const Scope& scope) {
  std::vector<std::string> unsupported;
  for (const ColumnId id : chosen) {
    const Column& column = scope[id];
    if (column.type == Type::unsupported) unsupported.push_back(column.name);
    if (column.type == Type::object) {
      throw Refusal("unsupported_column", place,
                    std::format("'{0}' is not a number or an array of numbers, so it cannot be "
                                "written. Name it '_{0}', or add 'drop: [{0}]'.",
                                column.name));
    }
  }
  if (unsupported.empty()) return;
  const auto& first = scope[scope.find(unsupported.front()).value_or(0)];
  const auto advice =
      unsupported.size() <= most_listed_names
          ? std::format("To leave such columns out, add drop: [{}].", list_names(unsupported))
          : std::format(
                "There are {} such columns, which 'hepherd inspect' lists. Leave them out "
                "with keep or drop.",
                unsupported.size());
  throw Refusal(
      "unsupported_column", place,
      std::format("'{}' holds {}, but only numbers and arrays of numbers can be copied. {}",
                  first.name, first.type_name, advice));
}

}  // namespace

StreamColumns choose_columns(const Stream& stream, const Scope& scope) {
  const std::string place = "streams." + stream.name;
  std::vector<ColumnId> chosen = scope.visible();
  std::erase_if(chosen, [&](ColumnId id) {
    return scope[id].name.starts_with('_') && !scope.input_has(scope[id].name);
  });
  StreamColumns result;
  const auto dropped =
      matching(stream.drop, place + ".drop", scope.visible(), scope, &result.warnings);
  if (stream.keep) {
    const auto kept = matching(*stream.keep, place + ".keep", chosen, scope, nullptr);
    std::erase_if(chosen, [&](ColumnId id) { return !kept.contains(id); });
  }
  std::erase_if(chosen, [&](ColumnId id) { return dropped.contains(id); });
  if (chosen.empty()) {
    throw Refusal("no_columns", place, "the stream has no column to write: keep or define one.");
  }
  check_writable(chosen, place, scope);

  std::map<ColumnId, ColumnId> positions;
  const auto add = [&](ColumnId id) {
    if (positions.emplace(id, result.columns.size()).second) {
      result.columns.push_back(scope[id]);
      result.sources.push_back(id);
    }
    return positions.at(id);
  };
  for (const ColumnId id : chosen) {
    const auto counter = scope[id].counter;
    const auto counter_position = counter ? std::optional(add(*counter)) : std::nullopt;
    result.columns[add(id)].counter = counter_position;
    if (counter_position && scope[*counter].name.empty()) {
      // The counter of a new array gets a name that no column has.
      std::string name = "n" + scope[id].name;
      while (scope.find(name) || std::ranges::count(result.columns, name, &Column::name) != 0) {
        name += '_';
      }
      result.columns[*counter_position].name = name;
    }
  }
  return result;
}

}  // namespace hepherd
