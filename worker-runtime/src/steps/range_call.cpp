#include <format>

#include "hepherd/range_processor.h"
#include "steps/processor_call.h"

namespace hepherd {
namespace {

class RangeCall final : public ProcessorCall, Events {
 public:
  RangeCall(const Instance& instance, const Position& position, const Columns& columns)
      : ProcessorCall(instance, position, columns),
        processor_(dynamic_cast<const RangeProcessor&>(*instance.processor)),
        gathered_(read_.size()),
        staged_(written_.size()) {}

  std::span<const std::uint64_t> entries() const override { return entries_; }

  Values read(Token input) override {
    if (input.index >= read_.size()) throw_unknown_token();
    Packed& packed = gathered_[input.index];
    if (!packed.ready) gather(input.index, packed);
    return {packed.values.data(), packed.size, packed.offsets};
  }

  std::span<const std::byte> payload(Token conditions) const override {
    if (conditions.index >= work().payloads.size()) throw_unknown_token();
    return work().payloads[conditions.index];
  }

  std::span<Random> random(Draws token) override {
    if (token.index != 0 || !instance_.declared.draws) throw_unknown_token();
    if (generators_.empty()) {
      for (const std::uint32_t row : work().rows) generators_.push_back(random_for(row));
    }
    return generators_;
  }

  void write(Token output, const Values& values) override {
    if (output.index >= written_.size()) throw_unknown_token();
    const Output& to = written_[output.index];
    const auto& offsets = values.offsets;
    if (to.column.is_array()) {
      check_one_each(to.column.name, std::max<std::size_t>(offsets.size(), 1) - 1);
      if (offsets.front() != 0 || std::cmp_not_equal(offsets.back(), values.size) ||
          !std::ranges::is_sorted(offsets)) {
        throw std::invalid_argument(
            std::format("the offsets of '{}' do not rise from 0 to its size", to.column.name));
      }
    } else {
      check_one_each(to.column.name, values.size);
    }
    Packed& packed = staged_[output.index];
    packed.values.clear();
    packed.values.append(
        {static_cast<const std::byte*>(values.data), values.size * to.value_bytes});
    packed.offsets.assign(offsets.begin(), offsets.end());
    packed.ready = true;
  }

  void keep(std::span<const bool> mask) override {
    check_one_each("the mask", mask.size());
    const Bytes bytes = std::as_bytes(mask);
    mask_.assign(bytes.begin(), bytes.end());
  }

  void fill(Fills histogram, std::span<const double> values,
            std::span<const double> weights) override {
    if (!weights.empty() && weights.size() != values.size()) {
      throw std::length_error(
          std::format("there are {} values but {} weights", values.size(), weights.size()));
    }
    for (std::size_t i = 0; i < values.size(); ++i) {
      fill_histogram(histogram, values[i], weights.empty() ? 1 : weights[i]);
    }
  }

 private:
  /// One column of the call's events alone.
  struct Packed {
    bool ready = false;
    Buffer values;
    std::size_t size = 0;
    std::vector<std::int64_t> offsets;
  };

  std::uint32_t* process(std::uint32_t* kept) override {
    const auto rows = work().rows;
    Activity& activity = work().activity;
    entries_.clear();
    for (const std::uint32_t row : rows) entries_.push_back(entry_of(row));
    for (Packed& packed : gathered_) packed.ready = false;
    for (Packed& packed : staged_) packed.ready = false;
    generators_.clear();
    mask_.clear();

    activity.last_of_group = entries_.back();
    processor_.process(*this);
    activity.last_of_group = 0;

    for (std::size_t i = 0; i < rows.size(); ++i) {
      activity.entry = entries_[i];
      if (!mask_.empty() && mask_[i] == std::byte{0}) {
        if (instance_.declared.keeps_all) throw_broken_promise();
        continue;
      }
      for (std::size_t output = 0; output < written_.size(); ++output) commit_event(output, i);
      *kept++ = rows[i];
    }
    return kept;
  }

  void gather(std::size_t index, Packed& packed) const {
    const Input& input = read_[index];
    const std::size_t value_bytes = size_of(instance_.declared.inputs[index].type);
    const bool is_array = input.column.is_array();
    packed.values.resize(0);
    packed.size = 0;
    packed.offsets.assign(is_array ? 1 : 0, 0);
    for (const std::uint32_t row : work().rows) {
      const std::size_t length = input.start(row + 1) - input.start(row);
      convert(input, row, packed.values.extend(length * value_bytes));
      packed.size += length;
      if (is_array) packed.offsets.push_back(static_cast<std::int64_t>(packed.size));
    }
    packed.ready = true;
  }

  void commit_event(std::size_t index, std::size_t event) const {
    const Output& output = written_[index];
    const Packed& packed = staged_[index];
    if (!packed.ready) {
      throw std::logic_error(
          std::format("the event was kept, but '{}' was not set", output.column.name));
    }
    const bool is_array = output.column.is_array();
    const auto first = is_array ? static_cast<std::size_t>(packed.offsets[event]) : event;
    const auto end = is_array ? static_cast<std::size_t>(packed.offsets[event + 1]) : event + 1;
    commit(output, work().rows[event], packed.values.data() + first * output.value_bytes,
           end - first);
  }

  void check_one_each(const std::string& what, std::size_t rows) const {
    if (rows == entries_.size()) return;
    throw std::length_error(
        std::format("there are {} events, but {} has {} rows", entries_.size(), what, rows));
  }

  const RangeProcessor& processor_;
  std::vector<std::uint64_t> entries_;
  std::vector<Packed> gathered_;
  std::vector<Packed> staged_;
  std::vector<Random> generators_;
  std::vector<std::byte> mask_;
};

}  // namespace

std::unique_ptr<ProcessorCall> make_range_call(const Instance& instance,
                                               const ProcessorCall::Position& position,
                                               const Columns& columns) {
  return std::make_unique<RangeCall>(instance, position, columns);
}

}  // namespace hepherd
