#include "io/text/parcels.h"

#include <exception>
#include <format>
#include <map>

#include "core/stand_in.h"
#include "io/text/cursor.h"
#include "io/text/event_columns.h"

namespace hepherd::text {
namespace {

using EventEnd = std::uint64_t;

class ParcelScanner final : public Scanner {
 public:
  explicit ParcelScanner(std::shared_ptr<InputBytes> file)
      : bytes_(std::move(file)), stream_(*bytes_), file_(open_event_file(stream_, "")) {}

  std::uint32_t next(std::uint32_t most_events, std::size_t enough_bytes, Buffer& parcel) override {
    parcel.clear();
    ends_.clear();
    try {
      while (!damage_ && ends_.size() < most_events) {
        const auto event = file_->next();
        if (!event) break;
        parcel.append(std::as_bytes(std::span(*event)));
        ends_.push_back(parcel.size());
        if (parcel.size() >= enough_bytes) break;
      }
    } catch (const Error&) {
      damage_ = std::current_exception();
    }
    if (ends_.empty() && damage_) std::rethrow_exception(damage_);
    parcel.append(std::as_bytes(std::span(ends_)));
    return static_cast<std::uint32_t>(ends_.size());
  }

  double share_read() const override { return stream_.share_dropped(); }

 private:
  std::shared_ptr<InputBytes> bytes_;
  TextStream stream_;
  std::unique_ptr<EventFile> file_;
  std::vector<EventEnd> ends_;
  std::exception_ptr damage_;
};

class ParcelReader final : public Reader {
 public:
  explicit ParcelReader(const Catalogue& catalogue) : catalogue_(catalogue) {}

  void take(Bytes parcel, Range entries, std::size_t segment,
            std::uint64_t first_in_file) override {
    parcel_ = parcel;
    entries_ = entries;
    first_in_file_ = first_in_file;
    parsed_ = {};
    if (const SurveyedFile& file = catalogue_.files.at(segment); &file != file_) open(file);
  }

  Bytes read(ColumnId id, Range range, Offsets offsets) override {
    const Column& column = catalogue_.columns[id];
    const std::size_t units = column.counter ? offsets[range.size()] : range.size();
    const auto slot = slots_[id];
    if (!slot) return stand_in_for(column, units);
    if (range.begin != parsed_.begin || range.end > parsed_.end) parse(range);
    const Bytes values = values_.bytes(*slot);
    if (values.size() < units * column.unit_bytes()) {
      throw std::logic_error("a column was read that was not required: " + column.name);
    }
    return values.first(units * column.unit_bytes());
  }

 private:
  void open(const SurveyedFile& file) {
    const Layout layout = layout_of(file.head);
    std::map<std::string_view, std::optional<std::size_t>> by_name;
    for (ColumnId id = 0; id < layout.columns.size(); ++id) {
      by_name[layout.columns[id].name] = layout.slots[id];
    }
    slots_.clear();
    for (const Column& column : catalogue_.columns) slots_.push_back(by_name[column.name]);
    std::vector<std::size_t> used;
    for (const ColumnId id : catalogue_.used) {
      if (const auto slot = slots_[id]) used.push_back(*slot);
    }
    values_.reset(file.head.weights.size(), used);
    parser_ = (file.head.dialect == Dialect::lhe ? make_lhe_parser : make_hepmc_parser)(file.head);
    file_ = &file;
  }

  void parse(Range range) {
    parsed_ = {};
    values_.clear();
    for (std::uint64_t entry = range.begin; entry < range.end; ++entry) {
      const std::uint64_t index = entry - entries_.begin;
      try {
        parser_->parse(event_at(index), values_);
      } catch (const BadText& problem) {
        throw UnreadableEntries({entry, entry + 1},
                                std::format("'{}' is corrupt in its event {}, counting from 0: {}.",
                                            file_->path, first_in_file_ + index, problem.what()));
      }
    }
    parsed_ = range;
  }

  std::string_view event_at(std::uint64_t index) const {
    const Bytes ends = parcel_.last(entries_.size() * sizeof(EventEnd));
    const auto end_of = [&](std::uint64_t at) {
      return load<EventEnd>(&ends[at * sizeof(EventEnd)]);
    };
    const auto* text = reinterpret_cast<const char*>(parcel_.data());
    return {text + (index == 0 ? 0 : end_of(index - 1)), text + end_of(index)};
  }

  /// A text that a file lacks is empty.
  Bytes stand_in_for(const Column& column, std::size_t units) {
    filled_.assign(units * column.unit_bytes(), std::byte{0});
    if (column.is_hidden || filled_.empty()) return filled_;
    const auto value = stored_value(*find_stand_in(catalogue_.input, column.name), column);
    if (!value) throw std::logic_error("a stand-in was not checked");
    for (std::size_t at = 0; at < filled_.size(); at += value->size()) {
      std::ranges::copy(*value, filled_.data() + at);
    }
    return filled_;
  }

  const Catalogue& catalogue_;
  const SurveyedFile* file_ = nullptr;
  std::unique_ptr<EventParser> parser_;
  /// For each column of the input; nothing where this file lacks it.
  std::vector<std::optional<std::size_t>> slots_;
  Bytes parcel_;
  Range entries_;
  std::uint64_t first_in_file_ = 0;
  EventColumns values_;
  Range parsed_;
  std::vector<std::byte> filled_;
};

}  // namespace

std::unique_ptr<Scanner> make_scanner(std::shared_ptr<InputBytes> file) {
  return std::make_unique<ParcelScanner>(std::move(file));
}

std::unique_ptr<Reader> make_parcel_reader(const Catalogue& catalogue) {
  return std::make_unique<ParcelReader>(catalogue);
}

}  // namespace hepherd::text
