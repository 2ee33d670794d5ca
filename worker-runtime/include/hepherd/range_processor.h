#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "hepherd/processor.h"

namespace hepherd {

/// One column of several events, with nothing between their values.
struct Values {
  const void* data = nullptr;
  std::size_t size = 0;
  /// For arrays: where each event's values start, and last `size`. The first is 0.
  std::span<const std::int64_t> offsets{};
};

/// Events that reached a step, in input order, and that have the same conditions payloads. There is
/// at least one. What it gives lasts until `process` returns.
class Events {
 public:
  // Built processors call these by their position: new ones go last.

  /// Each event's number in the whole input.
  virtual std::span<const std::uint64_t> entries() const = 0;
  /// Of the declared type.
  virtual Values read(Token input) = 0;
  virtual std::span<const std::byte> payload(Token conditions) const = 0;
  /// One for each event, as `Event` would give it.
  virtual std::span<Random> random(Draws token) = 0;
  /// Copies values of the declared type, for every event, dropped ones too. Each output needs one
  /// call.
  virtual void write(Token output, const Values& values) = 0;
  /// One for each event. Without a call, all are kept.
  virtual void keep(std::span<const bool> mask) = 0;
  /// `weights` is empty, or as long as `values`.
  virtual void fill(Fills histogram, std::span<const double> values,
                    std::span<const double> weights) = 0;

 protected:
  ~Events() = default;
};

/// A processor that takes many events at once, for array libraries and inference engines. An
/// event's results must not depend on which others come with it. When a call fails, its events are
/// tried in ever smaller groups to find the one to blame.
class RangeProcessor : public Lifecycle {
 public:
  virtual void process(Events& events) const = 0;
};

}  // namespace hepherd
