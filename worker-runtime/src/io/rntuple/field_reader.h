#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/source.h"
#include "io/rntuple/column_map.h"
#include "io/rntuple/page_reader.h"

namespace hepherd::ntuple {

/// Finds the elements that entries have in a field, through the indexes of all fields around it.
/// Entries are numbered in the file. Damage is thrown as `UnreadableEntries`.
class FieldReader {
 public:
  /// What the entries of a range have of one level. It holds for a shorter range too.
  struct Items {
    Range range{};
    /// How many its first cluster has before it.
    std::uint64_t before = 0;
    /// As `Offsets`.
    std::vector<std::uint32_t> offsets{};
    /// Of each collection; not for an alternative.
    std::vector<std::uint32_t> lengths{};
  };

  /// `descriptor` and `levels` must outlive it.
  FieldReader(std::shared_ptr<InputBytes> file, const Descriptor& descriptor,
              const std::vector<Level>& levels, std::uint64_t first_entry);

  const Items& items(LevelId level, Range range);
  std::uint64_t elements(Place place, Range range);
  /// Of the field's last column, until the next call. With `keep`, a second call for the range
  /// unpacks nothing.
  Bytes values(FieldId field, Place place, Range range, std::size_t value_bytes, bool keep);
  /// Where the values of a field, or the items of a level, will be read from.
  void locate_values(FieldId field, Place place, Range range, std::vector<ByteSpan>& spans) const;
  void locate_items(LevelId level, Range range, std::vector<ByteSpan>& spans) const;

  [[noreturn]] void corrupt(FieldId field, Range entries, const std::string& problem) const;

 private:
  /// What a range has of a column in one cluster.
  struct Run {
    const Cluster& cluster;
    Range entries;
    Range elements;
  };
  struct Kept {
    Range range;
    Buffer values;
  };

  std::span<const Cluster> clusters_of(Range range) const;
  Run run_in(const Cluster& cluster, Place place, Range range);
  void read(FieldId field, const Representations& column, Place place, Range range, const Run& run,
            Range wanted, std::size_t value_bytes, Buffer& values);
  void count_collections(const Level& level, Range range, Items& found);
  void count_alternative(const Level& level, Range range, Items& found);
  void locate(const Representations& column, Place place, Range range,
              std::vector<ByteSpan>& spans) const;

  std::string path_;
  const Descriptor& descriptor_;
  const std::vector<Level>& levels_;
  std::uint64_t first_entry_;
  PageReader pages_;
  std::vector<Items> items_;
  std::map<FieldId, Kept> kept_;
  Buffer values_;
  Buffer ends_;
};

}  // namespace hepherd::ntuple
