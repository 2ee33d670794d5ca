// The fuzz target for LHE and HepMC files, from their compression to their columns. Any input must
// give events or an `Error`, and the same ones however it is cut into parcels and ranges.

#include "event_text.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

#include "core/bytes.h"
#include "io/text/event_columns.h"
#include "io/text/parcels.h"

namespace hepherd::text {
namespace {

class MemoryBytes final : public InputBytes {
 public:
  explicit MemoryBytes(Bytes bytes) : bytes_(bytes) {}
  const std::string& path() const override { return path_; }
  std::uint64_t size() const override { return bytes_.size(); }
  bool try_read(std::uint64_t position, std::span<std::byte> into) override {
    std::ranges::copy(bytes_.subspan(position, into.size()), into.begin());
    return true;
  }

 private:
  Bytes bytes_;
  std::string path_ = "fuzzed";
};

/// Adds each event of `range`, as the bytes of all its columns.
void read_range(Reader& reader, const Columns& columns, Range range,
                std::vector<std::string>& events) {
  std::vector<std::string> read(range.size());
  for (ColumnId id = 0; id < columns.size(); ++id) {
    std::vector<std::uint32_t> offsets(range.size() + 1);
    std::iota(offsets.begin(), offsets.end(), 0);
    const auto counter = columns[id].counter;
    const Bytes counts = counter ? reader.read(*counter, range, {}) : Bytes{};
    for (std::size_t row = 0; counter && row < range.size(); ++row) {
      offsets[row + 1] = offsets[row] + load<std::uint32_t>(&counts[4 * row]);
    }
    const Bytes bytes = reader.read(id, range, counter ? Offsets(offsets) : Offsets{});
    const std::string_view values(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    const std::size_t unit = columns[id].unit_bytes();
    for (std::size_t row = 0; row < range.size(); ++row) {
      read[row] += values.substr(offsets[row] * unit, (offsets[row + 1] - offsets[row]) * unit);
    }
  }
  events.insert(events.end(), read.begin(), read.end());
}

void read_parcel(Reader& reader, const Columns& columns, Range entries, Reading& reading) {
  while (!entries.empty()) {
    try {
      read_range(reader, columns, entries, reading.events);
      return;
    } catch (const UnreadableEntries& bad) {
      const Range before{entries.begin, bad.entries.begin};
      if (!before.empty()) read_range(reader, columns, before, reading.events);
      reading.events.emplace_back(bad.what());
      ++reading.bad_events;
      entries.begin = bad.entries.end;
    }
  }
}

}  // namespace

Reading read_event_text(Bytes content, std::uint32_t parcel_events) {
  Reading reading;
  const auto file = std::make_shared<MemoryBytes>(content);
  const Input input;
  Catalogue catalogue{input};
  try {
    TextStream stream(*file);
    catalogue.files.push_back({file->path(), open_event_file(stream, "")->survey()});
    catalogue.columns = layout_of(catalogue.files[0].head).columns;
    catalogue.used.resize(catalogue.columns.size());
    std::iota(catalogue.used.begin(), catalogue.used.end(), 0);
    const auto scanner = make_scanner(file);
    const auto reader = make_parcel_reader(catalogue);
    Buffer parcel;
    while (const std::uint32_t events = scanner->next(parcel_events, SIZE_MAX, parcel)) {
      const Range entries{reading.events.size(), reading.events.size() + events};
      reader->take(parcel.bytes(), entries, 0, entries.begin);
      read_parcel(*reader, catalogue.columns, entries, reading);
    }
  } catch (const Error& error) {
    reading.error_code = error.code();
  }
  return reading;
}

}  // namespace hepherd::text

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const hepherd::Bytes content = std::as_bytes(std::span(data, size));
  if (hepherd::text::read_event_text(content, 1) != hepherd::text::read_event_text(content, 5)) {
    std::fputs("The events depend on the size of parcels.\n", stderr);
    std::abort();
  }
  return 0;
}
