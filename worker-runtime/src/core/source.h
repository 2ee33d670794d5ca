#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/buffer.h"
#include "core/column.h"
#include "core/error.h"
#include "core/range.h"
#include "core/survey.h"

namespace hepherd {

/// Damage in an input file, which costs these entries and no others.
class UnreadableEntries : public Error {
 public:
  UnreadableEntries(Range lost, const std::string& message)
      : Error("corrupt_input", message), entries(lost) {}
  Range entries;
};

/// For each entry of a range and then for its end, how many units of an array come before.
using Offsets = std::span<const std::uint32_t>;

/// One thread's way into an input.
class Reader {
 public:
  virtual ~Reader() = default;

  /// The column's bytes for a range, in its `byte_order`; they last until the next call.
  /// For a counted array, `offsets` come from its counter, and the bytes are checked against them.
  virtual Bytes read(ColumnId column, Range range, Offsets offsets) = 0;
};

/// An input. It is opened in the template and read in workers.
class Source {
 public:
  virtual ~Source() = default;

  virtual const Columns& columns() const = 0;
  /// Whether every file has the column, and with one type.
  virtual bool is_everywhere(ColumnId /*column*/) const { return true; }
  /// Says which columns the job uses. Refuses the job unless every segment can give them.
  virtual Survey require(const std::vector<ColumnId>& used) = 0;
  /// After `require`. The source must outlive it.
  virtual std::unique_ptr<Reader> make_reader() = 0;
};

}  // namespace hepherd
