#include "core/piece.h"

#include <numeric>

#include "core/bytes.h"

namespace hepherd {
namespace {

constexpr std::size_t long_entry_units = 12;

std::size_t index(int table) { return static_cast<std::size_t>(table); }

std::uint64_t tables_bytes(const PieceLayout& layout, std::size_t entries) {
  return layout.tables() * (entries + 1) * sizeof(std::uint32_t);
}

}  // namespace

std::vector<PieceLayout::Field> PieceLayout::fields_of(const Columns& columns) {
  std::vector<Field> fields(columns.size());
  int tables = 0;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    fields[i].unit_bytes = columns[i].unit_bytes();
    if (const auto counter = columns[i].counter) {
      if (fields[*counter].counts < 0) fields[*counter].counts = tables++;
      fields[i].counted_by = fields[*counter].counts;
    }
  }
  return fields;
}

PieceLayout::PieceLayout(std::vector<Field> fields) : fields_(std::move(fields)) {
  for (const Field& field : fields_) {
    if (field.counted_by < 0) {
      fixed_bytes_ += field.unit_bytes;
    } else {
      table_bytes_.resize(std::max(tables(), index(field.counted_by) + 1));
      table_bytes_[index(field.counted_by)] += field.unit_bytes;
    }
  }
}

Offsets PieceSlice::table(std::size_t index) const {
  const std::size_t length = std::size_t{entries} + 1;
  return {reinterpret_cast<const std::uint32_t*>(piece) + index * length, length};
}

std::uint64_t PieceSlice::data_bytes(const PieceLayout& layout) const {
  std::uint64_t bytes = layout.fixed_bytes() * (end - begin);
  for (std::size_t i = 0; i < layout.tables(); ++i) {
    bytes += layout.table_bytes(i) * (table(i)[end] - table(i)[begin]);
  }
  return bytes;
}

std::uint64_t PieceSlice::data_bytes(const PieceLayout::Field& field) const {
  if (field.counted_by < 0) return field.unit_bytes * (end - begin);
  const Offsets offsets = table(index(field.counted_by));
  return field.unit_bytes * (offsets[end] - offsets[begin]);
}

PieceWriter::PieceWriter(PieceLayout layout, std::vector<ColumnId> sources)
    : layout_(std::move(layout)),
      sources_(std::move(sources)),
      tables_(layout_.tables()),
      units_(layout_.tables()),
      runs_(layout_.tables()),
      positions_(sources_.size()) {}

std::uint64_t PieceWriter::select(Batch& batch, const Rows& rows) {
  rows_ = rows;
  if (rows.empty()) return 0;
  const auto& fields = layout_.fields();
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].counts < 0) continue;
    const Offsets offsets = batch.offsets(sources_[i]);
    auto& table = tables_[index(fields[i].counts)];
    auto& units = units_[index(fields[i].counts)];
    auto& runs = runs_[index(fields[i].counts)];
    table.assign(1, 0);
    units.clear();
    runs.clear();
    const bool is_long = offsets.back() >= long_entry_units * offsets.size();
    for (const std::uint32_t row : rows) {
      table.push_back(table.back() + (offsets[row + 1] - offsets[row]));
      if (!is_long) {
        for (auto unit = offsets[row]; unit < offsets[row + 1]; ++unit) units.push_back(unit);
      } else if (!runs.empty() && runs.back().end == offsets[row]) {
        runs.back().end = offsets[row + 1];
      } else {
        runs.push_back({offsets[row], offsets[row + 1]});
      }
    }
  }
  std::uint64_t size = tables_bytes(layout_, rows.size());
  for (std::size_t i = 0; i < fields.size(); ++i) {
    positions_[i] = size;
    const int table = fields[i].counted_by;
    size += fields[i].unit_bytes * (table < 0 ? rows.size() : tables_[index(table)].back());
  }
  return size;
}

void PieceWriter::begin(std::byte* piece) {
  piece_ = piece;
  for (const auto& table : tables_) {
    const Bytes bytes = std::as_bytes(std::span(table));
    piece = std::copy(bytes.begin(), bytes.end(), piece);
  }
}

void PieceWriter::copy(std::size_t field, const std::byte* stored) const {
  const auto& [unit_bytes, table, counts] = layout_.fields()[field];
  std::byte* to = piece_ + positions_[field];
  gather(stored, unit_bytes, table < 0 ? rows_ : units_[index(table)], to);
  if (table < 0) return;
  for (const Range run : runs_[index(table)]) {
    to = std::copy_n(stored + run.begin * unit_bytes, run.size() * unit_bytes, to);
  }
}

ClusterReader::ClusterReader(const PieceLayout& layout, std::vector<PieceSlice> slices,
                             std::size_t first_field)
    : layout_(layout),
      slices_(std::move(slices)),
      parts_(slices_.size()),
      tables_(layout.tables()) {
  for (const PieceSlice& slice : slices_) {
    cursors_.push_back(slice.piece + tables_bytes(layout, slice.entries));
    entries_ += slice.end - slice.begin;
  }
  while (field_ < first_field) next_column();
}

std::span<const Bytes> ClusterReader::next_column() {
  const auto& field = layout_.fields()[field_++];
  for (std::size_t i = 0; i < slices_.size(); ++i) {
    const PieceSlice& slice = slices_[i];
    const PieceSlice before{slice.piece, slice.entries, 0, slice.begin};
    const PieceSlice whole{slice.piece, slice.entries, 0, slice.entries};
    parts_[i] = {cursors_[i] + before.data_bytes(field), slice.data_bytes(field)};
    cursors_[i] += whole.data_bytes(field);
  }
  return parts_;
}

Offsets ClusterReader::table(int which) {
  auto& joined = tables_[index(which)];
  if (joined.empty()) {
    joined.reserve(std::size_t{entries_} + 1);
    joined.push_back(0);
    for (const PieceSlice& slice : slices_) {
      const Offsets offsets = slice.table(index(which));
      const std::uint32_t shift = joined.back() - offsets[slice.begin];
      for (auto entry = slice.begin; entry < slice.end; ++entry) {
        joined.push_back(offsets[entry + 1] + shift);
      }
    }
  }
  return joined;
}

}  // namespace hepherd
