#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/column.h"
#include "io/root/ntuple_descriptor.h"

// What a field is, by its role and its columns. No type name needs a dictionary.
namespace hepherd::ntuple {

enum class Kind : std::uint8_t {
  /// Or a bitset.
  number,
  /// An enum, an atomic or a fixed array: its one child has the values.
  wrapper,
  text,
  streamed,
  /// Also a set, a map, an optional or a unique pointer.
  collection,
  record,
  variant,
  unknown,
};

Kind kind_of(const Schema& schema, FieldId field);
/// Whether the kinds of it and of all fields in it are known.
bool is_known(const Schema& schema, FieldId field);
/// Of the last column of a number, a text or a streamed object.
Type value_type(const Schema& schema, FieldId field);

/// For a field, the names of the projections that show just its values; for a collection, those
/// that show its length.
struct Projections {
  explicit Projections(const Schema& schema);

  std::map<FieldId, std::vector<std::string>> of_values;
  std::map<FieldId, std::vector<FieldId>> cardinalities;
};

}  // namespace hepherd::ntuple
