#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/buffer.h"
#include "core/range.h"
#include "io/root/input_file.h"

// What an RNTuple says of itself, in the terms of its binary format specification.
namespace hepherd::ntuple {

using FieldId = std::uint32_t;
using PhysicalId = std::uint32_t;

/// With the numbers that they have in a file.
enum class Role : std::uint8_t { plain, collection, record, variant, streamer, unknown };
// clang-format off
enum class Element : std::uint8_t {
  bit, byte, character, int8, uint8, int16, uint16, int32, uint32, int64, uint64,
  real16, real32, real64, index32, index64, selector,
  split_int16, split_uint16, split_int32, split_uint32, split_int64, split_uint64,
  split_real16, split_real32, split_real64, split_index32, split_index64,
  truncated, quantised, unknown
};
// clang-format on

struct Encoding {
  Element element = Element::unknown;
  std::uint16_t bits = 0;
  /// What a quantised number lies between.
  double low = 0;
  double high = 0;

  std::size_t bytes_for(std::size_t elements) const { return (elements * bits + 7) / 8; }
  bool operator==(const Encoding&) const = default;
};

/// The ways in which one column of a field is stored. Each cluster uses one of them.
using Representations = std::vector<PhysicalId>;

struct Field {
  std::string name{};
  /// Empty for an untyped record or collection.
  std::string type_name{};
  std::string type_alias{};
  std::string description{};
  std::uint32_t field_version = 0;
  std::uint32_t type_version = 0;
  std::optional<std::uint32_t> type_checksum{};
  Role role = Role::plain;
  /// The length of a fixed array or a bitset; otherwise 0.
  std::uint64_t repetitions = 0;
  /// Comes before it.
  std::optional<FieldId> parent{};
  /// A projected field has no columns, and shows those of this one.
  std::optional<FieldId> source{};
  std::vector<FieldId> children{};
  std::vector<Representations> columns{};

  bool operator==(const Field&) const = default;
};

struct PhysicalColumn {
  Encoding encoding;
  FieldId field = 0;
  std::uint16_t representation = 0;

  bool operator==(const PhysicalColumn&) const = default;
};

struct Schema {
  std::vector<Field> fields{};
  std::vector<PhysicalColumn> columns{};
  /// Describes the classes of streamer fields.
  std::string streamer_info{};
  /// Major, minor and patch. Readers spell the type names of 1.0.0.0 anew, so it goes with them.
  std::array<std::uint16_t, 3> version{0, 0, 1};

  bool operator==(const Schema&) const = default;
};

inline constexpr std::size_t checksum_bytes = 8;

struct Page {
  std::uint64_t position = 0;
  /// Without the checksum. 0 for the zeros that a field has before it was added.
  std::uint32_t bytes = 0;
  std::uint32_t elements = 0;
  bool has_checksum = false;

  std::size_t stored_bytes() const { return bytes + (has_checksum ? checksum_bytes : 0); }
  bool operator==(const Page&) const = default;
};

struct Cluster {
  struct Share {
    std::uint32_t first_page = 0;
    std::uint32_t pages = 0;
    /// ROOT's number for it. None if another representation has the elements.
    std::optional<std::uint32_t> compression{};
  };

  Range entries{};
  /// One for each physical column.
  std::vector<Share> shares{};
  std::vector<Page> pages{};

  std::span<const Page> pages_of(PhysicalId column) const {
    return std::span(pages).subspan(shares[column].first_page, shares[column].pages);
  }
  PhysicalId in_use(const Representations& column) const;
};

struct Descriptor {
  std::string description{};
  Schema schema{};
  /// In order, and without gaps.
  std::vector<Cluster> clusters{};
  bool has_attribute_sets = false;

  std::uint64_t entries() const { return clusters.empty() ? 0 : clusters.back().entries.end; }
};

/// Of the last cycle at `path`. Throws if it is damaged, or of a format that is not known.
Descriptor read_descriptor(const InputFile& file, const std::string& path);

/// Makes `stored` the page as it lies in the file. Returns what is wrong with it, or null.
const char* load_page(InputBytes& file, const Page& page, Buffer& stored);

std::uint64_t checksum_of(Bytes bytes);

}  // namespace hepherd::ntuple
