#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/buffer.h"
#include "core/column.h"

namespace hepherd {

/// How a `Float16_t` or a `Double32_t` is stored: as a step from `low` if there is a `factor`, else
/// with `mantissa_bits`, else as a float.
struct Packing {
  double factor = 0;
  double low = 0;
  int mantissa_bits = 0;
};

/// Values inside an entry that is copied as bytes.
struct EntryItem {
  enum class Kind : std::uint8_t {
    fixed,
    /// As many units as an earlier item says.
    counted,
    /// As many as the items after it, which are all fixed, leave room for.
    rest,
    /// A length, then the units; or for text a short length, then the characters.
    sized,
    /// Any number of `sized` ones, to the entry's end.
    nested,
  };

  Kind kind = Kind::fixed;
  Type type = Type::unsupported;
  std::vector<std::uint32_t> shape{};
  bool is_text = false;
  std::size_t counter = 0;
  std::optional<Packing> packing{};

  std::size_t values_per_unit() const;
  std::size_t stored_unit_bytes() const;
};

struct EntryForm {
  /// What comes before the first item.
  std::size_t header_bytes = 0;
  std::vector<EntryItem> items{};
};

/// One item of a run of entries, in the machine's byte order.
struct DecodedItem {
  Buffer values;
  /// For each entry, its units.
  std::vector<std::int32_t> counts;
  /// Of a nested item: for each entry how many inner ones it has, and for each of those its length.
  std::vector<std::int32_t> inner_counts;
  std::vector<std::int32_t> lengths;

  void clear();
  /// False if the entry is not of this form.
  [[nodiscard]] bool add(Bytes entry, const EntryForm& form, std::size_t item);
};

}  // namespace hepherd
