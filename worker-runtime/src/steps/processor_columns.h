#pragma once

#include <map>
#include <string>

#include "hepherd/setup.h"
#include "steps/scope.h"

namespace hepherd {

/// Finds the columns that a processor reads, and adds those that it writes. Throws a `Refusal` at
/// `place` for what cannot be.
class ProcessorColumns {
 public:
  ProcessorColumns(Scope scope, std::string place)
      : scope_(std::move(scope)), place_(std::move(place)) {}

  /// As the processor sees it: its own outputs have no names yet.
  const Scope& scope() const { return scope_; }
  ColumnId read(const ColumnInfo& wanted) const;
  ColumnId write(const ColumnInfo& wanted, const std::string& counter);
  void rename(const std::string& column, const std::string& name);
  /// The scope of the next step.
  Scope finish() &&;

 private:
  Column replacement(ColumnId original, const ColumnInfo& wanted, const std::string& counter) const;
  /// Nothing if no column has that name.
  std::optional<ColumnId> find_counter(const std::string& name) const;
  void check_name(const std::string& name) const;
  ColumnId add(Column column);

  Scope scope_;
  std::string place_;
  std::map<std::string, ColumnId> written_;
  std::vector<ColumnId> order_;
};

}  // namespace hepherd
