#include "engine/parcel.h"

#include <algorithm>
#include <format>

#include "core/bytes.h"

namespace hepherd {
namespace {

constexpr std::size_t scanned_parcel_bytes = std::size_t{1} << 20;
constexpr std::uint64_t most_scanned_events = 1 << 16;

std::uint64_t position_at(const std::byte* parcel, std::size_t index) {
  return load<std::uint64_t>(parcel + index * sizeof(std::uint64_t));
}

std::uint64_t bytes_in(Batch& batch, ColumnId id) {
  const Column& column = batch.column(id);
  return column.unit_bytes() *
         (column.counter ? batch.offsets(*column.counter).back() : batch.range().size());
}

}  // namespace

ParcelReader::ParcelReader(Source& source, bool is_sequential)
    : columns_(source.columns()), is_sequential_(is_sequential), reader_(source.make_reader()) {}

void ParcelReader::take(Bytes parcel, Range entries, std::size_t segment,
                        std::uint64_t first_in_file) {
  if (is_sequential_) return reader_->take(parcel, entries, segment, first_in_file);
  parcel_ = parcel.data();
  entries_ = entries;
}

Bytes ParcelReader::read(ColumnId column, Range range, Offsets offsets) {
  if (parcel_ == nullptr) return reader_->read(column, range, offsets);
  std::uint64_t first = range.begin - entries_.begin;
  if (const auto counter = columns_[column].counter) {
    const std::byte* all_offsets = parcel_ + position_at(parcel_, 2 * *counter + 1);
    first = load<std::uint32_t>(all_offsets + first * sizeof(std::uint32_t));
  }
  const std::size_t unit_bytes = columns_[column].unit_bytes();
  return {parcel_ + position_at(parcel_, 2 * column) + first * unit_bytes,
          (offsets.empty() ? range.size() : offsets.back()) * unit_bytes};
}

ParcelPacker::ParcelPacker(Batch& batch, const std::vector<ColumnId>& used,
                           std::size_t input_columns)
    : batch_(batch),
      used_(used),
      positions_(2 * input_columns),
      size_(std::span(positions_).size_bytes()) {
  for (const ColumnId id : used) {
    positions_[2 * id] = std::exchange(size_, size_ + bytes_in(batch, id));
    const auto counter = batch.column(id).counter;
    if (!counter || positions_[2 * *counter + 1] != 0) continue;
    positions_[2 * *counter + 1] =
        std::exchange(size_, size_ + batch.offsets(*counter).size_bytes());
  }
}

void ParcelPacker::pack(std::byte* parcel) const {
  std::ranges::copy(std::as_bytes(std::span(positions_)), parcel);
  for (const ColumnId id : used_) {
    const std::uint64_t bytes = bytes_in(batch_, id);
    std::copy_n(batch_.stored(id), bytes, parcel + positions_[2 * id]);
    if (const auto position = positions_[2 * id + 1]; position != 0) {
      std::ranges::copy(std::as_bytes(batch_.offsets(id)), parcel + position);
    }
  }
}

std::uint32_t ScanCursor::next(std::size_t segment, std::uint64_t first, std::uint64_t most) {
  if (!scanner_ || segment != segment_ || first < position_) {
    scanner_ = nullptr;
    position_ = 0;
    segment_ = segment;
    scanner_ = source_.scan(segment);
  }
  while (true) {
    const bool is_there = position_ == first;
    const auto wanted = std::min(is_there ? most : first - position_, most_scanned_events);
    const auto events =
        scanner_->next(static_cast<std::uint32_t>(wanted), scanned_parcel_bytes, parcel_);
    position_ += events;
    if (is_there || events == 0) return events;
  }
}

bool is_damage(const Error& error) {
  return error.code() == "truncated_input" || error.code() == "corrupt_input";
}

SkippedFile skipped_rest(const std::string& path, const message::Failed& damage,
                         std::uint64_t events) {
  return {path, damage.code,
          std::format("{} Only its first {} events are in the job.", damage.problem, events)};
}

}  // namespace hepherd
