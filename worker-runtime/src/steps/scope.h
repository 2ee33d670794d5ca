#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/column.h"

namespace hepherd {

/// All columns of a job, and which of them each name means at the step being compiled.
class Scope {
 public:
  explicit Scope(Columns input);

  const Columns& columns() const { return columns_; }
  const Column& operator[](ColumnId id) const { return columns_[id]; }
  std::optional<ColumnId> find(const std::string& name) const;
  /// In the order of the input, then of definition. A replacement takes the original's place.
  const std::vector<ColumnId>& visible() const { return visible_; }
  std::vector<std::string> visible_names() const;
  bool is_input(ColumnId id) const { return id < input_columns_; }
  /// Whether the input has a column of this name, replaced or not.
  bool input_has(const std::string& name) const;
  bool is_counter(ColumnId id) const;

  /// Adds a column that no name means yet.
  ColumnId add(Column column);
  void show(ColumnId id);

 private:
  Columns columns_;
  std::size_t input_columns_;
  std::vector<ColumnId> visible_;
  std::map<std::string, std::size_t> places_;
};

}  // namespace hepherd
