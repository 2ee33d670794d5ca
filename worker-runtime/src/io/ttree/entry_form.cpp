#include "io/ttree/entry_form.h"

#include <TBufferFile.h>

#include <functional>
#include <numeric>

#include "io/root/big_endian.h"

namespace hepherd {
namespace {

using Kind = EntryItem::Kind;

/// Takes `size` bytes off the front of `rest`.
std::optional<Bytes> take_bytes(Bytes& rest, std::uint64_t size) {
  if (size > rest.size()) return std::nullopt;
  return std::exchange(rest, rest.subspan(size)).first(size);
}

std::uint64_t number_in(Bytes big_endian) {
  std::uint64_t number = 0;
  for (const std::byte each : big_endian) number = number << 8 | std::uint64_t(each);
  return number;
}

std::optional<Bytes> take_sized(Bytes& rest, const EntryItem& item) {
  constexpr std::uint64_t long_text = 255;
  // Some versions of ROOT store nothing at all for an empty C string.
  if (item.is_text && rest.empty()) return rest;
  auto length = take_bytes(rest, item.is_text ? 1 : 4);
  if (item.is_text && length && number_in(*length) == long_text) length = take_bytes(rest, 4);
  return length ? take_bytes(rest, number_in(*length) * item.stored_unit_bytes()) : std::nullopt;
}

template <class Float>
void unpack_floats(Bytes stored, std::size_t count, Packing packing, Buffer& values) {
  auto* to = reinterpret_cast<Float*>(values.extend(count * sizeof(Float)));
  if (count == 0) return;
  TBufferFile from(TBuffer::kRead, static_cast<Int_t>(stored.size()),
                   const_cast<std::byte*>(stored.data()), false);
  if (packing.factor != 0) {
    from.ReadFastArrayWithFactor(to, static_cast<Int_t>(count), packing.factor, packing.low);
  } else {
    from.ReadFastArrayWithNbits(to, static_cast<Int_t>(count), packing.mantissa_bits);
  }
}

/// Returns the units.
std::int32_t append_values(Bytes stored, const EntryItem& item, Buffer& values) {
  const std::size_t units = stored.size() / item.stored_unit_bytes();
  if (item.packing) {
    const auto unpack = item.type == Type::float32 ? unpack_floats<float> : unpack_floats<double>;
    unpack(stored, units * item.values_per_unit(), *item.packing, values);
  } else {
    copy_swapped(stored, size_of(item.type), values.extend(stored.size()));
  }
  return static_cast<std::int32_t>(units);
}

/// The bytes of an item that is not nested. `rest` is what follows the entry's header.
std::optional<Bytes> find_item(Bytes rest, const EntryForm& form, std::size_t wanted) {
  const Bytes all = rest;
  for (std::size_t i = 0;; ++i) {
    const EntryItem& item = form.items[i];
    std::uint64_t size = item.stored_unit_bytes();
    if (item.kind == Kind::counted) {
      const auto count = find_item(all, form, item.counter);
      if (!count || number_in(*count) > rest.size()) return std::nullopt;
      size *= number_in(*count);
    } else if (item.kind == Kind::rest) {
      size = rest.size();
      for (const EntryItem& later : std::span(form.items).subspan(i + 1))
        size -= later.stored_unit_bytes();
      if (size % item.stored_unit_bytes() != 0) return std::nullopt;
    }
    const auto bytes = item.kind == Kind::sized ? take_sized(rest, item) : take_bytes(rest, size);
    if (!bytes || (i + 1 == form.items.size() && !rest.empty())) return std::nullopt;
    if (i == wanted) return bytes;
  }
}

}  // namespace

std::size_t EntryItem::values_per_unit() const {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{});
}

std::size_t EntryItem::stored_unit_bytes() const {
  if (!packing) return values_per_unit() * size_of(type);
  return values_per_unit() * (packing->factor == 0 && packing->mantissa_bits != 0 ? 3 : 4);
}

void DecodedItem::clear() {
  values.resize(0);
  counts.clear();
  inner_counts.clear();
  lengths.clear();
}

bool DecodedItem::add(Bytes entry, const EntryForm& form, std::size_t item) {
  const EntryItem& described = form.items[item];
  // A member of an empty collection may have no header.
  const bool is_bare = entry.empty() && described.kind == Kind::nested;
  if (!is_bare && !take_bytes(entry, form.header_bytes)) return false;
  if (described.kind != Kind::nested) {
    const auto bytes = find_item(entry, form, item);
    if (bytes) counts.push_back(append_values(*bytes, described, values));
    return bytes.has_value();
  }
  counts.push_back(0);
  inner_counts.push_back(0);
  for (; !entry.empty(); ++inner_counts.back()) {
    const auto bytes = take_sized(entry, described);
    if (!bytes) return false;
    counts.back() += lengths.emplace_back(append_values(*bytes, described, values));
  }
  return true;
}

}  // namespace hepherd
