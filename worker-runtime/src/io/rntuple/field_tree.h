#pragma once

#include <cstddef>
#include <list>
#include <optional>
#include <vector>

#include "core/column.h"
#include "io/root/ntuple_descriptor.h"

namespace hepherd::ntuple {

/// What one of a stream's columns is written to.
struct Feed {
  /// Its numbers, or the selectors that its tags become.
  std::optional<PhysicalId> values{};
  /// The indexes that have it as their lengths. They share their pages.
  std::vector<PhysicalId> indexes{};
  /// For the lengths of inner collections, the counter of what they hold.
  std::optional<ColumnId> total{};
};

/// A stream's RNTuple. Each column of a field has one representation, as uproot misreads two that
/// differ in precision.
struct OutputSchema {
  Schema schema;
  /// One for each of the stream's columns.
  std::vector<Feed> feeds;
};

/// A field of an output, while it has no number yet.
struct FieldNode {
  /// Its links and columns are not used.
  Field field;
  /// Orders it among its siblings.
  std::size_t rank = 0;
  /// The input's field that it is, if any.
  const Schema* schema = nullptr;
  FieldId id = 0;
  /// The stream's columns that it is written from.
  std::optional<ColumnId> lengths{};
  std::optional<ColumnId> values{};
  Encoding index_encoding{};
  Encoding value_encoding{};
  const FieldNode* source = nullptr;
  std::list<FieldNode> children{};
};

/// With none of its children.
FieldNode copy_field(const Schema& schema, FieldId id);

/// Gives it the members that have no columns. If it lacks others it is no longer of its type, and
/// becomes untyped, as does all around it. Returns whether it is whole.
bool settle_type(FieldNode& node);

/// Sources must rank before their projections.
OutputSchema number_fields(std::list<FieldNode>& top, std::size_t columns);

}  // namespace hepherd::ntuple
