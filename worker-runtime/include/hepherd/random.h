#pragma once

#include <cstdint>

namespace hepherd {

/// Random numbers that depend only on a key (seed and step) and on the event, never on who draws
/// them or on what was drawn for other events.
class Random {
 public:
  explicit Random(std::uint64_t key) : key_(key) {}

  /// Uniform in (0, 1); never 0 or 1.
  double uniform();
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  double normal(double mean = 0, double sigma = 1);
  /// 64 random bits, in place of one `uniform`: to seed a library's own engine for this event.
  std::uint64_t bits();

  /// For the engine: goes to the start of an event's numbers.
  void start_event(std::uint64_t event) {
    event_ = event;
    drawn_ = 0;
  }

 private:
  std::uint64_t key_;
  std::uint64_t event_ = 0;
  std::uint64_t drawn_ = 0;
  std::uint64_t spare_ = 0;
};

}  // namespace hepherd
