#include "io/root/schema_union.h"

#include <algorithm>
#include <format>

#include "core/error.h"
#include "core/stand_in.h"

namespace hepherd {

void SchemaUnion::add(const Columns& columns, const std::string& path, bool has_entries) {
  if (!has_entries && !all_.empty()) return;
  if (variants_.empty()) *this = {};
  Variant variant{{}, {path}};
  for (const Column& column : columns) variant.types[column.name] = describe_type(column, columns);
  if (auto same = std::ranges::find(variants_, variant.types, &Variant::types);
      same != variants_.end()) {
    same->files.push_back(path);
    return;
  }
  if (has_entries) variants_.push_back(std::move(variant));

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

void SchemaUnion::add_missing(const std::string& name, const MissingColumn& stand_in) {
  if (!ids_.emplace(name, all_.size()).second) return;
  all_.push_back({.name = name, .type = natural_type(stand_in), .byte_order = std::endian::big});
  origins_.emplace_back();
}

bool SchemaUnion::is_everywhere(ColumnId id) const {
  return std::ranges::all_of(variants_, [&](const Variant& variant) {
    const auto found = variant.types.find(all_[id].name);
    return found != variant.types.end() && found->second == describe_type(all_[id], all_);
  });
}

std::vector<FilledColumn> SchemaUnion::check(const std::vector<ColumnId>& used,
                                             const Input& input) const {
  std::vector<FilledColumn> all_filled;
  for (const ColumnId id : used) {
    const std::string type = describe_type(all_[id], all_);
    FilledColumn filled{all_[id].name, "", {}};
    for (const Variant& variant : variants_) {
      const auto found = variant.types.find(filled.column);
      if (found == variant.types.end()) {
        add_stand_in(id, variant, input, filled);
      } else if (found->second != type) {
        throw Refusal(
            "column_type_differs", input.place,
            std::format("the column '{}' is {} in '{}' but {} in '{}'. Drop the column, "
                        "or run the files as separate jobs.",
                        filled.column, type, origins_[id], found->second, variant.files.front()));
      }
    }
    if (!filled.files.empty()) all_filled.push_back(std::move(filled));
  }
  return all_filled;
}

void SchemaUnion::add_stand_in(ColumnId id, const Variant& lacking, const Input& input,
                               FilledColumn& filled) const {
  const Column& column = all_[id];
  const MissingColumn* stand_in = find_stand_in(input, column.name);
  if (stand_in == nullptr) {
    throw Refusal(
        "missing_column", input.place,
        std::format("'{0}' has no column '{1}', which '{2}' has. Drop the column, or give "
                    "it a value, as in input.missing_columns: {{{1}: {3}}}.",
                    lacking.files.front(), column.name, origins_[id],
                    column.type == Type::boolean ? "false" : "0"));
  }
  const bool is_counter = std::ranges::count(all_, std::optional(id), &Column::counter) != 0;
  const auto value = stored_value(*stand_in, column);
  if (!value || (is_counter && std::ranges::count(*value, std::byte{0}) != std::ssize(*value))) {
    throw Refusal("bad_value", "input.missing_columns." + stand_in->pattern,
                  value ? std::format("'{}' counts arrays, so its value must be 0.", column.name)
                        : std::format("'{}' is {}, which cannot hold {}.", column.name,
                                      describe_type(column, all_), stand_in->text));
  }
  filled.value = stand_in->text;
  filled.files.insert(filled.files.end(), lacking.files.begin(), lacking.files.end());
}

}  // namespace hepherd
