#include "steps/stream_columns.h"

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "core/error.h"
#include "steps/column_choice.h"

namespace hepherd {
namespace {

void check_writable(const std::vector<ColumnId>& chosen, bool is_own_format,
                    const std::string& place, const Scope& scope) {
  std::vector<ColumnId> refused;
  for (const ColumnId id : chosen) {
    const Column& column = scope[id];
    if (column.type == Type::object) {
      throw Refusal("unsupported_column", place,
                    std::format("'{0}' is not a number or an array of numbers, so it cannot be "
                                "written. Name it '_{0}', or add 'drop: [{0}]'.",
                                column.name));
    }
    const bool converts = column.is_group || (column.type < Type::object && !column.lengths);
    if (is_own_format ? !column.can_be_copied() : !converts) refused.push_back(id);
  }
  if (refused.empty()) return;
  const Column& first = scope[refused.front()];
  const auto advice = std::format("To leave such columns out, add {}.", drop_line(refused, scope));
  throw Refusal(
      "unsupported_column", place,
      std::format("'{}' holds {}, {}. {}", first.name, describe_type(first, scope.columns()),
                  first.can_be_copied()
                      ? "and only numbers, arrays of them and strings can change format"
                      : "which cannot be copied faithfully",
                  advice));
}

/// The groups that are written as their parts: those with every member chosen and unchanged.
std::set<ColumnId> whole_groups(const std::vector<ColumnId>& chosen, const Scope& scope) {
  const std::set all(chosen.begin(), chosen.end());
  std::set<ColumnId> groups;
  for (const ColumnId id : chosen) {
    if (scope[id].is_group && !scope[id].parts.empty()) groups.insert(id);
  }
  for (ColumnId id = 0; scope.is_input(id); ++id) {
    const auto parent = scope[id].parent;
    if (parent && !scope[id].is_hidden && !all.contains(id)) groups.erase(*parent);
  }
  return groups;
}

/// What a tree copies as bytes cannot take new values, nor lose a leaf that is needed to read
/// others.
void check_objects_intact(const std::vector<ColumnId>& chosen, const std::set<ColumnId>& whole,
                          const std::string& place, const Scope& scope) {
  std::map<ColumnId, ColumnId> broken_lists;  // by their bytes
  for (const ColumnId id : chosen) {
    const Column& column = scope[id];
    if (!column.parent) continue;
    const Column& parent = scope[*column.parent];
    const auto was_packed = [&] {
      return !std::ranges::find(scope.columns(), column.name, &Column::name)->parts.empty();
    };
    if (parent.parts.empty() && column.has_new_values && was_packed()) {
      throw Refusal("unsupported_column", place,
                    std::format("'{}' is packed inside its object, and cannot be replaced there. "
                                "Define it under a new name.",
                                column.name));
    }
    if (!parent.parts.empty() && !whole.contains(*column.parent))
      broken_lists[parent.parts.back()] = *column.parent;
  }
  for (const ColumnId id : chosen) {
    for (const ColumnId part : scope[id].parts) {
      const auto list = broken_lists.find(part);
      if (list == broken_lists.end() || list->second == id) continue;
      throw Refusal("unsupported_column", place,
                    std::format("'{}' is counted by a leaf of '{}', so that list must be kept "
                                "whole and unchanged. Or add {}.",
                                scope[id].name, scope[list->second].name, drop_line({id}, scope)));
    }
  }
}

class StreamLayout {
 public:
  StreamLayout(const Scope& scope, bool is_own_format, bool is_tree_to_tree)
      : scope_(scope), is_own_format_(is_own_format), is_tree_to_tree_(is_tree_to_tree) {}

  /// Adds the column's values, after its counter. Returns their position.
  ColumnId add(ColumnId id) {
    if (const auto known = positions_.find(id); known != positions_.end()) return known->second;
    Column column = scope_[id];
    if (const auto counter = column.counter) {
      // ROOT cannot count an array by a collection that it is no member of.
      const bool is_outside =
          is_tree_to_tree_ && !column.parent && scope_[*counter].parent && scope_[*counter].origin;
      column.counter = is_outside ? add_hidden_copy(*counter) : add(*counter);
      Column& counts = result_.columns[*column.counter];
      if (counts.name.empty()) counts.name = unused_name("n" + column.name);
    }
    if (!is_own_format_ || !column.parts.empty()) column.origin = nullptr;
    column.parts.clear();
    column.parent.reset();
    positions_[id] = result_.columns.size();
    result_.columns.push_back(std::move(column));
    result_.sources.push_back(id);
    return positions_[id];
  }

  /// An RNTuple's names have no dots, slashes, blanks or control characters.
  void respell_for_rntuple() {
    for (Column& column : result_.columns) {
      if (column.origin || column.is_hidden) continue;
      std::string name = column.name;
      std::ranges::replace_if(
          name,
          [](unsigned char each) {
            return each <= ' ' || each == '.' || each == '/' || each == '\\';
          },
          '_');
      if (name != column.name) column.name = unused_name(name);
    }
  }

  StreamColumns finish() && { return std::move(result_); }

 private:
  ColumnId add_hidden_copy(ColumnId counter) {
    const Column& original = scope_[counter];
    result_.columns.push_back({.name = unused_name(original.name + "#"),
                               .type = original.type,
                               .byte_order = original.byte_order,
                               .is_hidden = true});
    result_.sources.push_back(counter);
    return result_.columns.size() - 1;
  }

  std::string unused_name(std::string name) const {
    while (scope_.find_own(name) || std::ranges::count(result_.columns, name, &Column::name) != 0) {
      name += '_';
    }
    return name;
  }

  const Scope& scope_;
  bool is_own_format_;
  bool is_tree_to_tree_;
  std::map<ColumnId, ColumnId> positions_;
  StreamColumns result_;
};

}  // namespace

StreamColumns lay_out_stream(const Stream& stream, const std::vector<ColumnId>& chosen,
                             const Scope& scope) {
  const Format format = stream.format.value_or(scope.input_format());
  const bool is_own_format = format == scope.input_format();
  check_writable(chosen, is_own_format, "streams." + stream.name, scope);
  const auto whole = is_own_format ? whole_groups(chosen, scope) : std::set<ColumnId>{};
  const bool is_tree_to_tree = is_own_format && format == Format::ttree;
  if (is_tree_to_tree) check_objects_intact(chosen, whole, "streams." + stream.name, scope);
  StreamLayout layout(scope, is_own_format, is_tree_to_tree);
  for (const ColumnId id : chosen) {
    const Column& column = scope[id];
    if (column.parent && whole.contains(*column.parent)) continue;
    if (column.is_group ? whole.contains(id) : is_own_format && !column.parts.empty()) {
      for (const ColumnId part : column.parts) layout.add(part);
    } else if (!column.is_group) {
      layout.add(id);
    }
  }
  if (format == Format::rntuple) layout.respell_for_rntuple();
  return std::move(layout).finish();
}

}  // namespace hepherd
