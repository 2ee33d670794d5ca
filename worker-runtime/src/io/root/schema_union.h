#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/column.h"

namespace hepherd {

/// The columns of all input files together, and where the files disagree.
class SchemaUnion {
 public:
  /// A file with no entries has nothing to lose, so it only counts if all files are like it.
  void add(const Columns& columns, const std::string& path, bool has_entries);

  const Columns& columns() const { return all_; }
  /// Refuses the job if a file lacks one of `used`, or has it with another type.
  void check(const std::vector<ColumnId>& used) const;

 private:
  /// Each column's type, as users see it, by its name.
  using Types = std::map<std::string, std::string>;

  Columns all_;
  std::map<std::string, ColumnId> ids_;
  /// The first file that has each column.
  std::vector<std::string> origins_;
  /// Each distinct schema, and the first file with it.
  std::vector<std::pair<Types, std::string>> variants_;
};

}  // namespace hepherd
