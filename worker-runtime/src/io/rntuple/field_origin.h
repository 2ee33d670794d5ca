#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "core/column.h"
#include "io/root/ntuple_descriptor.h"

namespace hepherd::ntuple {

/// What a `Column` has of its field.
enum class Holds : std::uint8_t {
  /// The numbers of a plain field, or the bytes of a string or a streamed object.
  values,
  /// The length of a collection that an entry has once.
  counter,
  /// The lengths of any other collection.
  lengths,
  /// For each entry, the sum of those lengths, or how often a variant has this alternative.
  total,
  /// Which alternative each variant has.
  tags,
  /// A zero for each entry, which stands for a record that has no members.
  nothing,
  /// In a join: the sink writes the schema as it is.
  everything,
};

/// A counted array that is not in its counter's collection has this and the counter's name as the
/// description of its element. That is all that ties them.
inline constexpr std::string_view counted_by = "counted by ";

struct FieldOrigin final : Origin {
  FieldOrigin(std::shared_ptr<const Schema> its_schema, FieldId its_field, Holds what,
              std::optional<FieldId> its_collection = {})
      : schema(std::move(its_schema)), field(its_field), holds(what), collection(its_collection) {}

  std::string signature() const override;
  std::shared_ptr<const Origin> widened(const Origin& later) const override;

  std::shared_ptr<const Schema> schema;
  FieldId field;
  Holds holds;
  /// The field whose lengths are the column's counter, if that is no total.
  std::optional<FieldId> collection;
  /// The column's, by which a sink knows one that the job renamed.
  std::string name;
  /// Its values are reals, of which the field's own encoding would change some.
  bool needs_full_precision = false;
};

/// Whether it or any field in it has a column.
bool has_columns(const Schema& schema, FieldId field);
/// With those of its parents before it, and dots between.
std::string path_of(const Schema& schema, FieldId field);

}  // namespace hepherd::ntuple
