#include <algorithm>

#include "core/bytes.h"
#include "io/rntuple/field_reader.h"
#include "io/rntuple/page_codec.h"
#include "io/rntuple/rntuple.h"

namespace hepherd {
namespace ntuple {
namespace {

class NTupleTable final : public Table {
 public:
  NTupleTable(const InputFile& file, const std::string& path, std::uint64_t first_entry)
      : descriptor_(std::make_shared<const Descriptor>(read_descriptor(file, path))),
        map_(map_columns(descriptor_)),
        first_entry_(first_entry),
        fields_(file.bytes(), *descriptor_, map_.levels, first_entry) {
    facts_.entries = descriptor_->entries();
    facts_.title = descriptor_->description;
    facts_.columns = std::move(map_.columns);
    for (const Cluster& cluster : descriptor_->clusters) {
      facts_.cluster_ends.push_back(cluster.entries.end);
    }
    for (ColumnId id = 0; id < facts_.columns.size(); ++id) measure(id);
    if (descriptor_->has_attribute_sets) {
      facts_.side_warnings.emplace_back("has an RNTuple with attribute sets, which are not copied");
    }
  }

  const Facts& facts() const override { return facts_; }

  Bytes read(ColumnId column, Range range, Offsets offsets) override {
    range = in_file(range);
    if (range.empty()) return {};
    const Access& access = map_.accesses[column];
    const Type type = facts_.columns[column].type;
    if (access.is_tied) check_tie(access, range, offsets);
    switch (access.holds) {
      case Holds::values:
        return fields_.values(access.field, access.place, range, size_of(type), access.is_view);
      case Holds::lengths: {
        const std::span lengths(fields_.items(access.place.level, range).lengths);
        const Place outer = map_.levels[access.place.level].place;
        return std::as_bytes(lengths.first(fields_.elements(outer, range)));
      }
      case Holds::counter:
      case Holds::total:
        return counts(fields_.items(access.place.level, range).offsets, range.size(), type);
      case Holds::tags:
        return tags(access, range);
      default:
        made_.resize(range.size());
        std::fill_n(made_.data(), made_.size(), std::byte{0});
        return made_.bytes();
    }
  }

  void locate(ColumnId column, Range range, std::vector<ByteSpan>& spans) const override {
    const Access& access = map_.accesses[column];
    if (access.holds == Holds::values || access.holds == Holds::tags) {
      fields_.locate_values(access.field, access.place, in_file(range), spans);
    }
    // Any other array's index is located with its counter.
    if (access.is_tied || access.holds != Holds::values) {
      fields_.locate_items(access.place.level, in_file(range), spans);
    }
  }

 private:
  Range in_file(Range range) const {
    return {range.begin - first_entry_, range.end - first_entry_};
  }

  void measure(ColumnId id) {
    const Access& access = map_.accesses[id];
    const Column& column = facts_.columns[id];
    std::uint64_t elements = 0;
    std::uint64_t stored = 0;
    if (access.holds == Holds::total) {
      elements = facts_.entries;
    } else if (access.holds != Holds::nothing && !access.is_view) {
      const auto& own = descriptor_->schema.fields[access.field].columns;
      for (const Cluster& cluster : descriptor_->clusters) {
        const auto physical = cluster.in_use(access.holds == Holds::values ? own.back() : own[0]);
        for (const Page& page : cluster.pages_of(physical)) {
          elements += page.elements;
          stored += page.bytes;
        }
      }
    }
    facts_.raw_bytes.push_back(elements * size_of(column.type));
    facts_.stored_bytes.push_back(stored);
  }

  void check_tie(const Access& access, Range range, Offsets offsets) {
    LevelId level = access.place.level;
    while (map_.levels[level].place.level != 0) level = map_.levels[level].place.level;
    const auto own = Offsets(fields_.items(level, range).offsets).first(range.size() + 1);
    if (std::ranges::equal(own, offsets)) return;
    fields_.corrupt(access.field, range, "does not have the lengths that its counter gives");
  }

  Bytes counts(Offsets offsets, std::size_t entries, Type type) {
    made_.resize(entries * size_of(type));
    for (std::size_t row = 0; row < entries; ++row) {
      const std::uint32_t count = offsets[row + 1] - offsets[row];
      if (type == Type::uint64) {
        made_.as<std::uint64_t>()[row] = count;
      } else {
        made_.as<std::uint32_t>()[row] = count;
      }
    }
    return made_.bytes();
  }

  Bytes tags(const Access& access, Range range) {
    const Bytes all = fields_.values(access.field, access.place, range, sizeof(Selector), true);
    const std::size_t alternatives = descriptor_->schema.fields[access.field].children.size();
    made_.resize(all.size() / sizeof(Selector));
    for (std::size_t i = 0; i < made_.size(); ++i) {
      const std::uint32_t tag = load<Selector>(&all[i * sizeof(Selector)]).tag;
      if (tag > alternatives) fields_.corrupt(access.field, range, "names no alternative");
      made_.data()[i] = static_cast<std::byte>(tag);
    }
    return made_.bytes();
  }

  std::shared_ptr<const Descriptor> descriptor_;
  ColumnMap map_;
  std::uint64_t first_entry_;
  FieldReader fields_;
  Facts facts_;
  Buffer made_;
};

}  // namespace
}  // namespace ntuple

std::unique_ptr<Table> open_rntuple(const InputFile& file, const std::string& path,
                                    std::uint64_t first_entry) {
  return std::make_unique<ntuple::NTupleTable>(file, path, first_entry);
}

}  // namespace hepherd
