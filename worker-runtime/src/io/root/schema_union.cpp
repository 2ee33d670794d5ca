#include "io/root/schema_union.h"

#include <algorithm>
#include <format>

#include "core/error.h"

namespace hepherd {

void SchemaUnion::add(const Columns& columns, const std::string& path, bool has_entries) {
  if (!has_entries && !all_.empty()) return;
  if (variants_.empty()) *this = {};
  Types types;
  for (const Column& column : columns) types[column.name] = describe_type(column, columns);
  if (std::ranges::any_of(variants_, [&](const auto& known) { return known.first == types; }))
    return;
  if (has_entries) variants_.emplace_back(std::move(types), path);

  const ColumnId first_new = all_.size();
  for (const Column& column : columns) {
    if (!ids_.emplace(column.name, all_.size()).second) continue;
    all_.push_back(column);
    origins_.push_back(path);
  }
  for (ColumnId id = first_new; id < all_.size(); ++id) {
    if (auto& counter = all_[id].counter) counter = ids_.at(columns[*counter].name);
  }
}

void SchemaUnion::check(const std::vector<ColumnId>& used) const {
  for (const auto& [types, path] : variants_) {
    for (const ColumnId id : used) {
      const std::string& name = all_[id].name;
      const auto found = types.find(name);
      if (found == types.end()) {
        throw Refusal("missing_column", "input.files",
                      std::format("'{}' has no column '{}', which '{}' has. Drop the column.", path,
                                  name, origins_[id]));
      }
      if (const auto type = describe_type(all_[id], all_); found->second != type) {
        throw Refusal("column_type_differs", "input.files",
                      std::format("the column '{}' is {} in '{}' but {} in '{}'. Drop the column, "
                                  "or run the files as separate jobs.",
                                  name, type, origins_[id], found->second, path));
      }
    }
  }
}

}  // namespace hepherd
