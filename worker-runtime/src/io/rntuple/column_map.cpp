#include "io/rntuple/column_map.h"

#include <algorithm>
#include <map>

#include "io/rntuple/field_kinds.h"
#include "io/rntuple/page_codec.h"

namespace hepherd::ntuple {
namespace {

class Mapper {
 public:
  explicit Mapper(const std::shared_ptr<const Descriptor>& descriptor)
      : descriptor_(*descriptor), schema_(descriptor, &descriptor->schema), shown_(*schema_) {}

  ColumnMap map() && {
    for (FieldId id = 0; id < schema_->fields.size(); ++id) {
      if (at(id).parent || at(id).source) continue;
      Column column{.name = at(id).name, .type_name = at(id).type_name};
      if (!at(id).description.empty()) column.title = at(id).description;
      if (is_known(*schema_, id)) {
        describe(id, std::move(column), {});
      } else {
        column.type_name += ", stored in a way that is not known";
        add(std::move(column), {});
      }
    }
    return std::move(map_);
  }

 private:
  /// The collection that a field is in.
  struct Within {
    LevelId level = 0;
    std::optional<ColumnId> counter{};
    std::optional<FieldId> collection{};
    bool is_tied = false;
  };

  const Field& at(FieldId id) const { return schema_->fields[id]; }
  Kind kind(FieldId id) const { return kind_of(*schema_, id); }

  /// The field inside any wrappers. Adds the lengths of arrays on the way to `shape`.
  FieldId unwrap(FieldId id, std::vector<std::uint32_t>& shape) const {
    if (at(id).repetitions > 0) shape.push_back(static_cast<std::uint32_t>(at(id).repetitions));
    return kind(id) == Kind::wrapper ? unwrap(at(id).children[0], shape) : id;
  }

  /// A string, or a collection of single numbers.
  bool is_flat_list(FieldId id) const {
    if (kind(id) != Kind::collection) return kind(id) == Kind::text;
    std::vector<std::uint32_t> shape;
    return kind(unwrap(at(id).children[0], shape)) == Kind::number && shape.empty();
  }

  ColumnId add(Column column, const Access& access) {
    while (!ids_.emplace(column.name, map_.columns.size()).second) column.name += '_';
    map_.columns.push_back(std::move(column));
    map_.accesses.push_back(access);
    return map_.columns.size() - 1;
  }

  ColumnId add_written(Column column, Access access, const Within& within) {
    column.counter = within.counter;
    access.is_tied = within.is_tied;
    Column& added = map_.columns[add(std::move(column), access)];
    auto origin =
        std::make_shared<FieldOrigin>(schema_, access.field, access.holds, within.collection);
    origin->name = added.name;
    origin->needs_full_precision =
        access.holds == Holds::values && !has_one_rounding(access.field, added.type);
    added.origin = std::move(origin);
    return map_.columns.size() - 1;
  }

  /// Whether the field's first encoding gives back every value that the field has.
  bool has_one_rounding(FieldId id, Type type) const {
    const Representations& column = at(id).columns.back();
    const Encoding& first = schema_->columns[column[0]].encoding;
    const auto is_alike = [&](PhysicalId other) {
      return round_alike(first, schema_->columns[other].encoding);
    };
    if (!std::ranges::all_of(column, is_alike)) return false;
    if (first.element != Element::quantised) return true;
    if (type == Type::float32 && is_finer_than_float(first)) return false;
    // No step need be the zero of the entries before the field was added.
    return std::ranges::none_of(descriptor_.clusters, [&](const Cluster& cluster) {
      return std::ranges::count(cluster.pages_of(column[0]), 0U, &Page::bytes) != 0;
    });
  }

  /// No field's name has a blank.
  Column hidden(FieldId id, const char* what, Type type, std::uint64_t stride = 1) const {
    Column column{.name = path_of(*schema_, id) + " " + what, .type = type, .is_hidden = true};
    if (stride > 1) column.shape = {static_cast<std::uint32_t>(stride)};
    return column;
  }

  /// The projections of `id` become aliases, but a member is named after the first that is none.
  void name_as_shown(FieldId id, Column& column) const {
    const auto found = shown_.of_values.find(id);
    if (found == shown_.of_values.end()) return;
    column.aliases = found->second;
    if (!column.parent) return;
    const auto own = std::ranges::find_if(
        column.aliases, [](const auto& name) { return name.find('.') == std::string::npos; });
    if (own != column.aliases.end()) std::swap(*own, column.name);
  }

  /// Adds the columns for a field that an entry has once, or that is in one such collection.
  void describe(FieldId id, Column column, const Within& within) {
    std::vector<std::uint32_t> shape;
    const FieldId inner = unwrap(id, shape);
    if (kind(inner) == Kind::number) {
      column.type = value_type(*schema_, inner);
      column.shape = shape;
      name_as_shown(inner, column);
      const Place place{within.level, column.values_per_unit()};
      add_written(std::move(column), {Holds::values, inner, place}, within);
    } else if (kind(id) == Kind::record && has_columns(*schema_, id)) {
      column.is_group = true;
      if (column.type_name.empty()) column.type_name = within.counter ? "records" : "record";
      add_members(id, add(std::move(column), {}), within);
    } else if (kind(id) == Kind::text && !within.counter) {
      column.type = Type::int8;
      column.is_text = true;
      name_as_shown(id, column);
      const Within letters = open_counted(id);
      add_written(std::move(column), {Holds::values, id, {letters.level}}, letters);
    } else if (kind(id) == Kind::collection && !within.counter &&
               has_columns(*schema_, at(id).children[0])) {
      describe(at(id).children[0], std::move(column), open_tied_or_counted(id));
    } else {
      describe_by_parts(id, std::move(column), within);
    }
  }

  /// Those of a base class count as the record's own.
  void add_members(FieldId record, ColumnId group, const Within& within) {
    for (const FieldId id : at(record).children) {
      if (!has_columns(*schema_, id)) continue;
      if (at(id).name.starts_with(':') && kind(id) == Kind::record) {
        add_members(id, group, within);
        continue;
      }
      Column member{.name = map_.columns[group].name + "." + at(id).name,
                    .type_name = at(id).type_name,
                    .parent = group};
      if (!at(id).description.empty()) member.title = at(id).description;
      describe(id, std::move(member), within);
    }
  }

  void describe_by_parts(FieldId id, Column column, const Within& within) {
    add_parts(id, 1, within, column.parts);
    if (column.parts.empty()) {
      column.parts = {add_written(hidden(id, "place", Type::uint8), {Holds::nothing, id}, {})};
    }
    if (column.type_name.empty()) column.type_name = "an untyped field";
    Access access;
    if (within.counter && is_flat_list(id)) {
      // Its parts are the lengths, their total and the values.
      const ColumnId last = column.parts.back();
      access = map_.accesses[last];
      column.type = map_.columns[last].type;
      column.is_text = kind(id) == Kind::text;
      column.lengths = column.parts[0];
      column.counter = column.parts[1];
      name_as_shown(access.field, column);
      access.is_view = true;
    }
    add(std::move(column), access);
  }

  void add_parts(FieldId id, std::uint64_t stride, Within within, std::vector<ColumnId>& parts) {
    stride *= std::max<std::uint64_t>(at(id).repetitions, 1);
    const Place place{within.level, stride};
    if (kind(id) == Kind::variant) {
      parts.push_back(add_written(hidden(id, "alternatives", Type::uint8, stride),
                                  {Holds::tags, id, place}, within));
      for (std::uint32_t tag = 1; const FieldId child : at(id).children) {
        map_.levels.push_back({id, place, tag++});
        add_parts(child, 1, add_total(child, "uses", parts), parts);
      }
      return;
    }
    if (kind(id) != Kind::number && !at(id).columns.empty()) {
      if (!within.counter && stride == 1) {
        within = open_counted(id);
        parts.push_back(within.counter.value_or(0));
      } else {
        map_.levels.push_back({id, place});
        parts.push_back(add_written(hidden(id, "lengths", Type::int32, stride),
                                    {Holds::lengths, id, {map_.levels.size() - 1}}, within));
        within = add_total(id, "total", parts);
      }
      stride = 1;
    }
    if (at(id).children.empty() && !at(id).columns.empty()) {
      parts.push_back(add_written(hidden(id, "values", value_type(*schema_, id), stride),
                                  {Holds::values, id, {within.level, stride}}, within));
    }
    for (const FieldId child : at(id).children) add_parts(child, stride, within, parts);
  }

  /// Of the last level.
  Within add_total(FieldId id, const char* what, std::vector<ColumnId>& parts) {
    const LevelId level = map_.levels.size() - 1;
    parts.push_back(add_written(hidden(id, what, Type::int32), {Holds::total, id, {level}}, {}));
    return {level, parts.back()};
  }

  Within open_counted(FieldId id) {
    Column counter = hidden(id, "length", Type::int32);
    if (const auto found = shown_.cardinalities.find(id); found != shown_.cardinalities.end()) {
      const Field& first = at(found->second.front());
      const bool is_wide = first.type_name.find("64") != std::string::npos;
      counter = {.name = first.name, .type = is_wide ? Type::uint64 : Type::uint32};
      if (!first.description.empty()) counter.title = first.description;
      for (const FieldId other : std::span(found->second).subspan(1)) {
        counter.aliases.push_back(at(other).name);
      }
    }
    const LevelId level = map_.levels.size();
    map_.levels.push_back({id});
    const ColumnId added = add_written(std::move(counter), {Holds::counter, id, {level}}, {});
    counted_levels_[added] = level;
    return {level, added, id};
  }

  Within open_tied_or_counted(FieldId id) {
    const std::string& note = at(at(id).children[0]).description;
    const auto found =
        note.starts_with(counted_by) ? ids_.find(note.substr(counted_by.size())) : ids_.end();
    if (found == ids_.end() || !map_.columns[found->second].is_whole_number()) {
      return open_counted(id);
    }
    const auto [known, is_new] = counted_levels_.emplace(found->second, map_.levels.size());
    if (!is_new && have_same_index(map_.levels[known->second].field, id)) {
      return {known->second, found->second, id, true};
    }
    map_.levels.push_back({id});
    return {map_.levels.size() - 1, found->second, id, true};
  }

  /// A sink gives all the arrays of a counter the same pages, which are then unpacked once.
  bool have_same_index(FieldId one, FieldId other) const {
    return std::ranges::all_of(descriptor_.clusters, [&](const Cluster& cluster) {
      const PhysicalId first = cluster.in_use(at(one).columns[0]);
      const PhysicalId second = cluster.in_use(at(other).columns[0]);
      return schema_->columns[first].encoding == schema_->columns[second].encoding &&
             std::ranges::equal(cluster.pages_of(first), cluster.pages_of(second));
    });
  }

  const Descriptor& descriptor_;
  std::shared_ptr<const Schema> schema_;
  Projections shown_;
  ColumnMap map_{.columns = {}, .accesses = {}, .levels = {Level{}}};
  std::map<std::string, ColumnId> ids_;
  /// For each counter, the first level that it counts.
  std::map<ColumnId, LevelId> counted_levels_;
};

}  // namespace

ColumnMap map_columns(const std::shared_ptr<const Descriptor>& descriptor) {
  return Mapper(descriptor).map();
}

}  // namespace hepherd::ntuple
