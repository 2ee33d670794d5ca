#include "io/ttree/basket_sealer.h"

#include <TDatime.h>

#include <algorithm>
#include <format>
#include <string_view>

#include "core/error.h"
#include "io/root/big_endian.h"
#include "io/root/codec.h"
#include "io/root/object_links.h"
#include "io/root/side_objects.h"
#include "io/ttree/branch_origin.h"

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

/// What comes before the values of a `std::string` or a `std::vector`.
void append_length(const Column& column, std::uint32_t units, Buffer& raw) {
  constexpr std::uint32_t long_text = 255;
  constexpr std::uint16_t vector_version = 9;
  if (!column.is_text) {
    const auto bytes = static_cast<std::uint32_t>(6 + units * column.unit_bytes());
    store_big(store_big(store_big(raw.extend(10), bytes | byte_count_bit), vector_version), units);
  } else if (units < long_text) {
    *raw.extend(1) = static_cast<std::byte>(units);
  } else {
    store_big(store_big(raw.extend(5), std::uint8_t{long_text}), units);
  }
}

/// Of big-endian whole numbers that may count arrays which travel as bytes.
std::uint32_t largest_value(Bytes values, std::size_t width) {
  std::uint32_t largest = 0;
  for (; !values.empty(); values = values.subspan(width)) {
    std::uint32_t value = 0;
    for (const std::byte each : values.first(width)) value = value << 8 | std::uint32_t(each);
    largest = std::max(largest, value);
  }
  return largest;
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
      date_(TDatime().Get()),
      counts_bytes_(fields_.size()) {
  for (const Column& column : layout.columns) {
    if (!column.origin) continue;
    for (const std::string& name : branch_origin(column)->plain_counters) {
      const auto counter = std::ranges::find(layout.columns, name, &Column::name);
      if (counter != layout.columns.end())
        counts_bytes_[static_cast<std::size_t>(counter - layout.columns.begin())] = true;
    }
  }
}

void BasketSealer::encode(ClusterReader& cluster, std::size_t column, std::uint32_t key_bytes) {
  const Column& described = layout_.columns[column];
  const BranchOrigin* origin = branch_origin(described);
  const std::size_t unit_bytes = described.unit_bytes();
  const std::size_t swap = described.byte_order == std::endian::big ? 1 : size_of(described.type);
  const int table = fields_[column].counted_by;
  const Offsets offsets = table >= 0 ? cluster.table(table) : Offsets{};
  const bool is_linked = origin != nullptr && origin->content == Content::linked_bytes;
  const bool has_lengths =
      origin == nullptr && described.counter && layout_.columns[*described.counter].is_hidden;
  raw_.resize(0);
  starts_.clear();
  if (!is_linked && !has_lengths) {
    for (const Bytes part : cluster.next_column())
      copy_swapped(part, swap, raw_.extend(part.size()));
    const std::uint32_t listed =
        table >= 0 || (origin != nullptr && origin->has_offsets) ? cluster.entries() + 1 : 0;
    starts_.resize(listed);
    for (std::uint32_t i = 0; i < listed; ++i)
      starts_[i] = static_cast<std::uint32_t>((table >= 0 ? offsets[i] : i) * unit_bytes);
    return;
  }
  const auto parts = cluster.next_column();
  auto next_part = parts.begin();
  Bytes rest;
  for (std::uint32_t i = 0; i < cluster.entries(); ++i) {
    const std::uint32_t units = offsets[i + 1] - offsets[i];
    while (units > 0 && rest.empty()) rest = *next_part++;
    const Bytes entry =
        std::exchange(rest, rest.subspan(units * unit_bytes)).first(units * unit_bytes);
    starts_.push_back(static_cast<std::uint32_t>(raw_.size()));
    if (is_linked) {
      append_relinked(entry, key_bytes + starts_.back(), raw_);
    } else {
      append_length(described, units, raw_);
      copy_swapped(entry, swap, raw_.extend(entry.size()));
    }
  }
  starts_.push_back(static_cast<std::uint32_t>(raw_.size()));
}

BasketRecord BasketSealer::seal(ClusterReader& cluster, std::size_t column, Buffer& block) {
  const Column& described = layout_.columns[column];
  const PieceLayout::Field& field = fields_[column];
  const std::string_view name =
      short_name(described.is_hidden ? described.type_name : described.name);
  const auto key_bytes =
      static_cast<std::uint32_t>(key_numbers_bytes + 3 + basket_class.size() + name.size() +
                                 tree_name_.size() + basket_numbers_bytes);

  encode(cluster, column, key_bytes);
  if (raw_.size() > longest_sealed_bytes) {
    throw Error("event_too_large",
                std::format("'{}' has over 1 GB in one event, which a TTree cannot hold.", name));
  }
  const auto data_end = key_bytes + static_cast<std::uint32_t>(raw_.size());
  std::uint32_t largest = field.counts >= 0 ? largest_count(cluster.table(field.counts)) : 0;
  if (counts_bytes_[column]) largest = largest_value(raw_.bytes(), field.unit_bytes);
  const BranchOrigin* origin = branch_origin(described);
  const bool has_offsets = origin != nullptr ? origin->has_offsets : field.counted_by >= 0;
  if (has_offsets) {
    std::byte* table = store_big(raw_.extend(4 * (starts_.size() + 1)),
                                 static_cast<std::uint32_t>(starts_.size()));
    for (const std::uint32_t position : starts_) table = store_big(table, key_bytes + position);
  }

  const std::size_t start = block.size();
  block.extend(key_bytes);
  compress(layout_.compression, raw_.bytes(), block);
  const BasketRecord record{.bytes = static_cast<std::uint32_t>(block.size() - start),
                            .raw_bytes = key_bytes + static_cast<std::uint32_t>(raw_.size()),
                            .entries = cluster.entries(),
                            .largest_count = largest};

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
  to = store_big(to, has_offsets ? record.entries + 1 : (data_end - key_bytes) / record.entries);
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
