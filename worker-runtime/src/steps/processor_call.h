#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/activity.h"
#include "core/batch.h"
#include "core/conversion.h"
#include "core/tally.h"
#include "steps/processor_setup.h"

namespace hepherd {

/// Stands between one thread's processor and the batch: the half that is the same whether the
/// processor takes one event at a time or many.
class ProcessorCall {
 public:
  /// Where the step stands in its job.
  struct Position {
    std::int32_t step = 0;
    std::uint64_t random_key = 0;
    /// In the tally, for each histogram.
    std::vector<std::size_t> first_sums;
  };
  /// Rows of a batch that have the same payloads.
  struct Work {
    Batch& batch;
    std::span<const std::uint32_t> rows;
    /// For each row of the batch, what keys its random numbers; null if its entry does.
    const std::uint64_t* event_keys;
    std::span<const Bytes> payloads;
    Tally& tally;
    Activity& activity;
  };

  /// All three must outlive the call.
  ProcessorCall(const Instance& instance, const Position& position, const Columns& columns);
  virtual ~ProcessorCall() = default;

  /// Writes the rows that are kept from `kept` on, which may be where they are read, and returns
  /// their end. An exception passes through, with the `activity` saying where it came from.
  std::uint32_t* run(const Work& work, std::uint32_t* kept);

 protected:
  struct Input {
    const Column& column;
    ColumnId id;
    std::size_t value_bytes;
    std::size_t values_per_unit;
    /// To the processor's type.
    Conversion convert;
    const std::byte* values = nullptr;
    const std::uint32_t* offsets = nullptr;

    /// The position of a row's first value.
    std::size_t start(std::uint32_t row) const {
      return (offsets != nullptr ? offsets[row] : row) * values_per_unit;
    }
  };
  struct Output {
    const Column& column;
    ColumnId id;
    /// Of the processor's type.
    std::size_t value_bytes;
    Conversion convert;
    /// Null for an array.
    std::byte* scalars = nullptr;
  };

  virtual std::uint32_t* process(std::uint32_t* kept) = 0;

  const Work& work() const { return *work_; }
  std::uint64_t entry_of(std::uint32_t row) const { return work_->batch.range().begin + row; }
  Random random_for(std::uint32_t row) const;
  /// Copies one row's values, in the processor's type.
  void convert(const Input& input, std::uint32_t row, std::byte* to) const;
  /// Puts a kept row's values in the batch. Call it for each output in turn.
  void commit(const Output& output, std::uint32_t row, const void* values, std::size_t size) const;
  void fill_histogram(Token histogram, double value, double weight) const;
  [[noreturn]] static void throw_unknown_token();
  [[noreturn]] static void throw_broken_promise();

  const Instance& instance_;
  const Position& position_;
  std::vector<Input> read_;
  std::vector<Output> written_;

 private:
  const Work* work_ = nullptr;
};

std::unique_ptr<ProcessorCall> make_event_call(const Instance& instance,
                                               const ProcessorCall::Position& position,
                                               const Columns& columns);
std::unique_ptr<ProcessorCall> make_range_call(const Instance& instance,
                                               const ProcessorCall::Position& position,
                                               const Columns& columns);

}  // namespace hepherd
