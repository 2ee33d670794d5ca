#include "io/ttree/basket_sealer.h"

#include <TDatime.h>

#include <algorithm>
#include <format>
#include <string_view>

#include "core/error.h"
#include "io/root/big_endian.h"
#include "io/root/codec.h"
#include "io/root/side_objects.h"

namespace hepherd {
namespace {

constexpr std::string_view basket_class = "TBasket";
constexpr std::uint16_t key_version = 1004;  // with 64-bit positions
constexpr std::uint16_t basket_version = 3;
constexpr std::uint64_t top_directory = 100;
constexpr std::size_t content_size_offset = 6;
constexpr std::size_t key_size_offset = 14;
constexpr std::size_t position_offset = 18;
constexpr std::size_t key_numbers_bytes = 34;
constexpr std::size_t basket_numbers_bytes = 19;
constexpr std::size_t longest_sealed_bytes = 1'000'000'000;

/// Readers take a basket's names from its branch, so the key's may be cut to ROOT's short form.
std::string_view short_name(std::string_view name) { return name.substr(0, 254); }

std::byte* store_name(std::byte* to, std::string_view name) {
  *to++ = static_cast<std::byte>(name.size());
  return std::ranges::copy(std::as_bytes(std::span(name)), to).out;
}

void append_positions(Offsets offsets, std::uint32_t first, std::uint32_t unit_bytes, Buffer& raw) {
  std::byte* to = raw.extend(4 * (offsets.size() + 1));
  to = store_big(to, static_cast<std::uint32_t>(offsets.size()));
  for (const std::uint32_t units : offsets) to = store_big(to, first + units * unit_bytes);
}

std::uint32_t largest_count(Offsets offsets) {
  std::uint32_t largest = 0;
  for (std::size_t i = 1; i < offsets.size(); ++i) {
    largest = std::max(largest, offsets[i] - offsets[i - 1]);
  }
  return largest;
}

}  // namespace

BasketSealer::BasketSealer(const OutputLayout& layout)
    : layout_(layout),
      fields_(PieceLayout::fields_of(layout.columns)),
      tree_name_(short_name(base_name(layout.input.tree_path))),
      date_(TDatime().Get()) {}

BasketRecord BasketSealer::seal(ClusterReader& cluster, std::size_t column, Buffer& block) {
  const Column& described = layout_.columns[column];
  const PieceLayout::Field& field = fields_[column];
  const std::string_view name = short_name(described.name);
  const auto unit_bytes = static_cast<std::uint32_t>(field.unit_bytes);
  const auto key_bytes =
      static_cast<std::uint32_t>(key_numbers_bytes + 3 + basket_class.size() + name.size() +
                                 tree_name_.size() + basket_numbers_bytes);

  raw_.clear();
  const std::size_t swap = described.byte_order == std::endian::big ? 1 : size_of(described.type);
  for (const Bytes part : cluster.next_column()) copy_swapped(part, swap, raw_.extend(part.size()));
  if (raw_.size() > longest_sealed_bytes) {
    throw Error("event_too_large",
                std::format("'{}' has over 1 GB in one event, which a TTree cannot hold.", name));
  }
  const auto data_end = key_bytes + static_cast<std::uint32_t>(raw_.size());
  const bool counted = field.counted_by >= 0;
  if (counted) append_positions(cluster.table(field.counted_by), key_bytes, unit_bytes, raw_);

  const std::size_t start = block.size();
  block.extend(key_bytes);
  compress(layout_.compression, raw_.bytes(), block);
  const BasketRecord record{
      .bytes = static_cast<std::uint32_t>(block.size() - start),
      .raw_bytes = key_bytes + static_cast<std::uint32_t>(raw_.size()),
      .entries = cluster.entries(),
      .largest_count = field.counts >= 0 ? largest_count(cluster.table(field.counts)) : 0};

  std::byte* to = store_big(block.data() + start, record.bytes);
  to = store_big(to, key_version);
  to = store_big(to, static_cast<std::uint32_t>(raw_.size()));
  to = store_big(to, date_);
  to = store_big(to, static_cast<std::uint16_t>(key_bytes));
  to = store_big(to, std::uint16_t{0});  // cycle
  to = store_big(to, std::uint64_t{0});  // see `place`
  to = store_big(to, top_directory);
  for (const auto text : {basket_class, name, std::string_view(tree_name_)})
    to = store_name(to, text);
  to = store_big(to, basket_version);
  to = store_big(to, record.raw_bytes);  // the buffer that a reader needs
  to = store_big(to, counted ? record.entries + 1 : unit_bytes);
  to = store_big(to, record.entries);
  to = store_big(to, data_end);
  *to = std::byte{0};  // the entries follow the key, and are not part of it
  return record;
}

void BasketSealer::place(std::byte* basket, std::uint64_t position) {
  store_big(basket + position_offset, position);
}

std::uint32_t BasketSealer::raw_bytes_of(const std::byte* basket) {
  return load_big<std::uint16_t>(basket + key_size_offset) +
         load_big<std::uint32_t>(basket + content_size_offset);
}

}  // namespace hepherd
