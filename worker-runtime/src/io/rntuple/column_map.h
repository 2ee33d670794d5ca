#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/column.h"
#include "io/rntuple/field_origin.h"
#include "io/root/ntuple_descriptor.h"

namespace hepherd::ntuple {

using LevelId = std::size_t;

/// Where the elements of a physical column lie: it has `stride` of them for each item of a level.
struct Place {
  LevelId level = 0;
  std::uint64_t stride = 1;
};

/// A kind of item that entries have some number of: those of a collection, the letters of a
/// string, or one alternative of a variant. The items of level 0 are the entries.
struct Level {
  /// Its first column, at `place`, tells the items apart.
  FieldId field = 0;
  Place place{};
  /// Of the alternative; 0 for a collection.
  std::uint32_t tag = 0;
};

/// How to read a `Column`.
struct Access {
  Holds holds = Holds::nothing;
  FieldId field = 0;
  /// For a counter, lengths or a total, the level that they count.
  Place place{};
  /// A part has the same values.
  bool is_view = false;
  /// Its counter is a field of its own, which must agree with its lengths.
  bool is_tied = false;
};

/// An RNTuple's fields as the engine's columns.
struct ColumnMap {
  Columns columns;
  /// One for each column.
  std::vector<Access> accesses;
  std::vector<Level> levels;
};

ColumnMap map_columns(const std::shared_ptr<const Descriptor>& descriptor);

}  // namespace hepherd::ntuple
