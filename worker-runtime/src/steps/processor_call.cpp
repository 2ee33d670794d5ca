#include "steps/processor_call.h"

#include <format>
#include <stdexcept>

namespace hepherd {

ProcessorCall::ProcessorCall(const Instance& instance, const Position& position,
                             const Columns& columns)
    : instance_(instance), position_(position) {
  for (const auto& [id, type] : instance.declared.inputs) {
    const Column& column = columns[id];
    read_.push_back({column, id, size_of(column.type), column.values_per_unit(),
                     conversion(column.type, type)});
  }
  for (const auto& [id, type] : instance.declared.outputs) {
    written_.push_back({columns[id], id, size_of(type), conversion(type, columns[id].type)});
  }
}

std::uint32_t* ProcessorCall::run(const Work& work, std::uint32_t* kept) {
  work_ = &work;
  for (Input& input : read_) {
    input.values = work.batch.values(input.id);
    if (const auto counter = input.column.counter)
      input.offsets = work.batch.offsets(*counter).data();
  }
  for (Output& output : written_) {
    std::byte* values = work.batch.values(output.id);
    if (!output.column.is_array()) output.scalars = values;
  }
  work.activity.entry = entry_of(work.rows.front());
  work.activity.step = position_.step;
  kept = process(kept);
  work.activity.step = Activity::no_step;
  return kept;
}

Random ProcessorCall::random_for(std::uint32_t row) const {
  Random random(position_.random_key);
  random.start_event(work_->event_keys != nullptr ? work_->event_keys[row] : entry_of(row));
  return random;
}

void ProcessorCall::convert(const Input& input, std::uint32_t row, std::byte* to) const {
  const std::size_t first = input.start(row);
  if (input.convert(input.values + first * input.value_bytes, input.start(row + 1) - first, to)) {
    return;
  }
  throw std::range_error(
      std::format("'{}' has a value that the type it is read as cannot hold", input.column.name));
}

void ProcessorCall::commit(const Output& output, std::uint32_t row, const void* values,
                           std::size_t size) const {
  const Column& column = output.column;
  if (output.scalars != nullptr && size != 1) {
    throw std::logic_error(std::format("the event was kept, but '{}' was not set", column.name));
  }
  if (column.counter && !column.sets_counter) {
    const Offsets offsets = work_->batch.offsets(*column.counter);
    const std::size_t expected = (offsets[row + 1] - offsets[row]) * column.values_per_unit();
    if (size != expected) {
      throw std::length_error(std::format("'{}' was given {} values, but its counter says {}",
                                          column.name, size, expected));
    }
  }
  std::byte* to = output.scalars != nullptr ? output.scalars + row * size_of(column.type)
                                            : work_->batch.make_room(output.id, row, size);
  if (!output.convert(values, size, to)) {
    throw std::range_error(std::format("'{}' stays {}, which cannot hold its new value",
                                       column.name, name_of(column.type)));
  }
}

void ProcessorCall::fill_histogram(Token histogram, double value, double weight) const {
  if (histogram.index >= position_.first_sums.size()) throw_unknown_token();
  instance_.declared.histograms[histogram.index].fill(
      work_->tally.sums.data() + position_.first_sums[histogram.index], value, weight);
}

void ProcessorCall::throw_unknown_token() {
  throw std::logic_error("a token was used that the constructor did not get from its Setup");
}

void ProcessorCall::throw_broken_promise() {
  throw std::logic_error("the processor dropped the event, though it declared keeps_all");
}

}  // namespace hepherd
