#pragma once

#include <cstddef>
#include <cstdint>

#include "core/buffer.h"
#include "core/column.h"
#include "io/root/ntuple_descriptor.h"

// Between the elements of an uncompressed page and values as the machine has them.
namespace hepherd::ntuple {

/// The value of a variant's column.
struct [[gnu::packed]] Selector {
  /// Among the elements of that alternative in the cluster.
  std::uint64_t index;
  /// The alternative, from 1; 0 for none.
  std::uint32_t tag;
};

/// An index's values have 64 bits: where in the cluster each collection ends.
bool is_index(Element element);
/// Unsupported for an index, a selector, and an encoding that is not well-formed.
Type type_of(const Encoding& encoding);
/// Whether some values of that size would not survive it.
bool is_lossy(const Encoding& encoding, std::size_t value_bytes);
/// Whether they give the same reals back. True of two that do not hold reals.
bool round_alike(const Encoding& one, const Encoding& other);
/// Whether neighbouring steps of a quantised encoding may be one `float`, which then may not find
/// its way back to the step that it came from.
bool is_finer_than_float(const Encoding& encoding);
/// What ROOT would choose. Split bytes only help compression.
Encoding usual_encoding(Type type, bool is_compressed);
Encoding usual_index(bool is_compressed);

/// Writes `count` values from `first` on, of a page with `elements`. An index starts at 0.
void decode(const Encoding& encoding, Bytes page, std::size_t elements, std::size_t first,
            std::size_t count, std::size_t value_bytes, std::byte* values);
/// Makes `page` of the values.
void encode(const Encoding& encoding, Bytes values, std::size_t value_bytes, Buffer& page);

}  // namespace hepherd::ntuple
