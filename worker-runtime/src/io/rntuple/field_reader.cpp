#include "io/rntuple/field_reader.h"

#include <algorithm>
#include <format>
#include <limits>

#include "core/bytes.h"
#include "io/rntuple/page_codec.h"

namespace hepherd::ntuple {
namespace {

constexpr std::uint64_t most_items = std::numeric_limits<std::int32_t>::max();

bool covers(Range known, Range wanted) {
  return known.begin == wanted.begin && wanted.end <= known.end;
}

Range overlap(Range one, Range other) {
  return {std::max(one.begin, other.begin), std::min(one.end, other.end)};
}

}  // namespace

FieldReader::FieldReader(std::shared_ptr<InputBytes> file, const Descriptor& descriptor,
                         const std::vector<Level>& levels, std::uint64_t first_entry)
    : path_(file->path()),
      descriptor_(descriptor),
      levels_(levels),
      first_entry_(first_entry),
      pages_(std::move(file), descriptor.schema),
      items_(levels.size()) {}

const FieldReader::Items& FieldReader::items(LevelId level, Range range) {
  Items& found = items_[level];
  if (covers(found.range, range)) return found;
  found.range = {};
  found.before = 0;
  found.offsets.assign(1, 0);
  found.lengths.clear();
  if (levels_[level].tag == 0) {
    count_collections(levels_[level], range, found);
  } else {
    count_alternative(levels_[level], range, found);
  }
  found.range = range;
  return found;
}

std::uint64_t FieldReader::elements(Place place, Range range) {
  if (place.level == 0 || range.empty()) return place.stride * range.size();
  return place.stride * items(place.level, range).offsets[range.size()];
}

std::span<const Cluster> FieldReader::clusters_of(Range range) const {
  const auto& all = descriptor_.clusters;
  return {std::ranges::partition_point(
              all, [&](const Cluster& each) { return each.entries.end <= range.begin; }),
          std::ranges::partition_point(
              all, [&](const Cluster& each) { return each.entries.begin < range.end; })};
}

FieldReader::Run FieldReader::run_in(const Cluster& cluster, Place place, Range range) {
  const Range entries = overlap(cluster.entries, range);
  std::uint64_t first = entries.begin - cluster.entries.begin;
  if (place.level != 0) {
    const std::uint64_t before = items(place.level, range).before;
    if (first != 0) first = before;
  }
  const std::uint64_t count =
      elements(place, {range.begin, entries.end}) - elements(place, {range.begin, entries.begin});
  return {cluster, entries, {first * place.stride, first * place.stride + count}};
}

void FieldReader::read(FieldId field, const Representations& column, Place place, Range range,
                       const Run& run, Range wanted, std::size_t value_bytes, Buffer& values) {
  const PhysicalId id = run.cluster.in_use(column);
  auto damage = pages_.read(run.cluster, id, wanted, value_bytes, values);
  if (!damage) return;
  // Only the entries that have an element in the page are lost, and after an index the next one.
  if (is_index(descriptor_.schema.columns[id].encoding.element)) ++damage->elements.end;
  const std::uint64_t earlier = elements(place, {range.begin, run.entries.begin});
  const auto start_of = [&](std::uint64_t entry) {
    return run.elements.begin + elements(place, {range.begin, entry}) - earlier;
  };
  Range lost = run.entries;
  while (lost.size() > 1 && start_of(lost.begin + 1) <= damage->elements.begin) ++lost.begin;
  while (lost.size() > 1 && start_of(lost.end - 1) >= damage->elements.end) --lost.end;
  corrupt(field, lost, damage->problem);
}

Bytes FieldReader::values(FieldId field, Place place, Range range, std::size_t value_bytes,
                          bool keep) {
  const std::uint64_t count = elements(place, range);
  if (const auto found = kept_.find(field);
      found != kept_.end() && covers(found->second.range, range)) {
    return found->second.values.bytes().first(count * value_bytes);
  }
  if (keep) kept_[field].range = {};
  Buffer& into = keep ? kept_[field].values : values_;
  into.resize(0);
  for (const Cluster& cluster : clusters_of(range)) {
    const Run run = run_in(cluster, place, range);
    if (run.elements.empty()) continue;
    read(field, descriptor_.schema.fields[field].columns.back(), place, range, run, run.elements,
         value_bytes, into);
  }
  if (keep) kept_[field].range = range;
  return into.bytes();
}

void FieldReader::count_collections(const Level& level, Range range, Items& found) {
  const Place place = level.place;
  std::uint64_t total = 0;
  for (const Cluster& cluster : clusters_of(range)) {
    const Run run = run_in(cluster, place, range);
    // A collection starts where the one before it ends.
    const bool has_before = run.elements.begin > 0 && !run.elements.empty();
    ends_.clear();
    if (!has_before) store<std::uint64_t>(ends_.extend(sizeof(std::uint64_t)), 0);
    if (!run.elements.empty()) {
      read(level.field, descriptor_.schema.fields[level.field].columns[0], place, range, run,
           {run.elements.begin - (has_before ? 1 : 0), run.elements.end}, sizeof(std::uint64_t),
           ends_);
    }
    const auto* end = ends_.as<std::uint64_t>();
    if (has_before) found.before = *end;
    const auto* outer = place.level == 0 ? nullptr : items_[place.level].offsets.data();
    for (auto row = run.entries.begin - range.begin; row < run.entries.end - range.begin; ++row) {
      for (auto left = place.stride * (outer ? outer[row + 1] - outer[row] : 1); left > 0; --left) {
        const std::uint64_t length = end[1] - end[0];
        if (length > most_items - total) {
          corrupt(level.field, {range.begin + row, range.begin + row + 1},
                  "has a length that no array can have");
        }
        found.lengths.push_back(static_cast<std::uint32_t>(length));
        total += length;
        ++end;
      }
      found.offsets.push_back(static_cast<std::uint32_t>(total));
    }
  }
}

void FieldReader::count_alternative(const Level& level, Range range, Items& found) {
  const Bytes selectors = values(level.field, level.place, range, sizeof(Selector), true);
  std::uint32_t total = 0;
  std::uint64_t element = 0;
  for (const Cluster& cluster : clusters_of(range)) {
    const Range entries = overlap(cluster.entries, range);
    std::optional<std::uint64_t> next;
    if (entries.begin == cluster.entries.begin) next = 0;
    for (std::uint64_t entry = entries.begin; entry < entries.end; ++entry) {
      for (const auto end = elements(level.place, {range.begin, entry + 1}); element < end;) {
        const auto selector = load<Selector>(&selectors[element++ * sizeof(Selector)]);
        if (selector.tag != level.tag) continue;
        const std::uint64_t index = selector.index;
        if (!next) found.before = index;
        if (next.value_or(index) != index) {
          corrupt(level.field, {entry, entry + 1}, "has its alternatives out of order");
        }
        next = index + 1;
        ++total;
      }
      found.offsets.push_back(total);
    }
  }
}

void FieldReader::locate(const Representations& column, Place place, Range range,
                         std::vector<ByteSpan>& spans) const {
  for (const Cluster& cluster : clusters_of(range)) {
    const PhysicalId id = cluster.in_use(column);
    double all = 0;
    for (const Page& page : cluster.pages_of(id)) all += page.elements;
    // Until the indexes are read, the share of the entries must stand for that of the elements.
    const double each = all / static_cast<double>(cluster.entries.size());
    const double margin = 1 + (place.level == 0 ? 0 : all / 50);
    const Range entries = overlap(cluster.entries, range);
    const double begin = each * static_cast<double>(entries.begin - cluster.entries.begin);
    const double end = begin + each * static_cast<double>(entries.size());
    pages_.locate(cluster, id,
                  {static_cast<std::uint64_t>(std::max(begin - margin, 0.0)),
                   static_cast<std::uint64_t>(end + margin)},
                  spans);
  }
}

void FieldReader::locate_values(FieldId field, Place place, Range range,
                                std::vector<ByteSpan>& spans) const {
  locate(descriptor_.schema.fields[field].columns.back(), place, range, spans);
}

void FieldReader::locate_items(LevelId level, Range range, std::vector<ByteSpan>& spans) const {
  if (level == 0 || covers(items_[level].range, range)) return;
  const auto& [field, place, tag] = levels_[level];
  locate(descriptor_.schema.fields[field].columns[0], place, range, spans);
  locate_items(place.level, range, spans);
}

void FieldReader::corrupt(FieldId field, Range entries, const std::string& problem) const {
  throw UnreadableEntries(
      {first_entry_ + entries.begin, first_entry_ + entries.end},
      std::format("'{}' is corrupt: the page of '{}' for its entries {} to {} {}.", path_,
                  path_of(descriptor_.schema, field), entries.begin, entries.end - 1, problem));
}

}  // namespace hepherd::ntuple
