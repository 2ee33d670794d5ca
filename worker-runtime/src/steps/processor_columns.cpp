#include "steps/processor_columns.h"

#include <format>
#include <regex>

#include "core/conversion.h"
#include "core/error.h"
#include "core/names.h"

namespace hepherd {
namespace {

std::string describe(const ColumnInfo& column) {
  return std::format("{}{}", name_of(column.type), column.is_array ? "[]" : "");
}

}  // namespace

ColumnId ProcessorColumns::read(const ColumnInfo& wanted) const {
  const auto id = scope_.find(wanted.name);
  if (!id) {
    throw Refusal("unknown_column", place_,
                  std::format("it reads the unknown column '{}'.{}", wanted.name,
                              did_you_mean(wanted.name, scope_.visible_names())));
  }
  const Column& column = scope_[*id];
  const bool as_bytes = column.is_text && !column.lengths && wanted.type == Type::int8;
  if (!(column.is_numeric() || as_bytes) || wanted.type >= Type::object) {
    throw Refusal("unsupported_column", place_,
                  std::format("'{}' is not a number or an array of numbers, so a processor cannot "
                              "read it.",
                              column.name));
  }
  if (column.is_array() != wanted.is_array || conversion(column.type, wanted.type) == nullptr) {
    throw Refusal("bad_processor", place_,
                  std::format("it reads '{}' as {}, but that is {}.", column.name, describe(wanted),
                              describe_type(column, scope_.columns())));
  }
  return *id;
}

ColumnId ProcessorColumns::write(const ColumnInfo& wanted, const std::string& counter) {
  if (wanted.type >= Type::object || (!wanted.is_array && !counter.empty())) {
    throw Refusal("bad_processor", place_,
                  std::format("it writes '{}' as {}{}, which no column can be.", wanted.name,
                              describe(wanted), counter.empty() ? "" : " with a counter"));
  }
  if (const auto original = scope_.find_own(wanted.name)) {
    return add(replacement(*original, wanted, counter));
  }
  check_name(wanted.name);
  Column column{.name = wanted.name, .type = wanted.type};
  if (!counter.empty()) column.counter = find_counter(counter);
  if (wanted.is_array && !column.counter) {
    if (!counter.empty()) check_name(counter);
    const Column counts{.name = counter, .type = Type::int32};
    column.counter = counter.empty() ? scope_.add(counts) : add(counts);
    column.sets_counter = true;
  }
  return add(column);
}

void ProcessorColumns::rename(const std::string& column, const std::string& name) {
  check_name(name);
  const auto refuse = [&](const std::string& reason) {
    return Refusal("bad_processor", place_,
                   std::format("it renames '{}' to '{}', but {}.", column, name, reason));
  };
  const auto id = scope_.find_own(column);
  if (!id) throw refuse("there is no such column");
  if (scope_.find_own(name) || written_.contains(name)) throw refuse("that name is taken");
  const Column& found = scope_[*id];
  if (found.title || found.origin || found.parent || !found.parts.empty()) {
    throw refuse("a column of a ROOT file keeps its name");
  }
  scope_.rename(*id, name);
}

Scope ProcessorColumns::finish() && {
  for (const ColumnId id : order_) scope_.show(id);
  return std::move(scope_);
}

Column ProcessorColumns::replacement(ColumnId original, const ColumnInfo& wanted,
                                     const std::string& counter) const {
  Column column = scope_.replacement_of(original);
  const bool fits =
      column.is_numeric() && column.is_array() == wanted.is_array &&
      conversion(wanted.type, column.type) != nullptr &&
      (counter.empty() || (column.counter && find_counter(counter) == column.counter));
  if (scope_.is_counter(original)) {
    throw Refusal("bad_processor", place_,
                  std::format("it writes '{}', which gives the length of arrays and so cannot be "
                              "replaced. Choose another name.",
                              column.name));
  }
  if (!fits) {
    throw Refusal(
        "bad_processor", place_,
        std::format("it writes '{}' as {}{}, but a replacement stays {}. Choose another name.",
                    column.name, describe(wanted),
                    counter.empty() ? "" : " counted by '" + counter + "'",
                    describe_type(column, scope_.columns())));
  }
  return column;
}

std::optional<ColumnId> ProcessorColumns::find_counter(const std::string& name) const {
  const auto own = written_.find(name);
  const auto id = own != written_.end() ? std::optional(own->second) : scope_.find(name);
  if (!id || scope_.is_counter(*id)) return id;
  if (scope_[*id].counter) return scope_[*id].counter;
  throw Refusal("bad_processor", place_,
                std::format("it names '{}' as a counter, but that column counts no array and has "
                            "no counter. Choose another name.",
                            name));
}

void ProcessorColumns::check_name(const std::string& name) const {
  static const std::regex identifier(R"([A-Za-z_]\w{0,199})");
  if (std::regex_match(name, identifier) && name != "entry_" && name != "rng_") return;
  throw Refusal("bad_processor", place_,
                std::format("it writes '{}', but a column's name is of letters, digits and _, no "
                            "digit first, and is neither entry_ nor rng_.",
                            name));
}

ColumnId ProcessorColumns::add(Column column) {
  if (!written_.emplace(column.name, scope_.columns().size()).second) {
    throw Refusal("bad_processor", place_, std::format("it writes '{}' twice.", column.name));
  }
  return order_.emplace_back(scope_.add(std::move(column)));
}

}  // namespace hepherd
