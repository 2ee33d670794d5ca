#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace hepherd {

/// What a thread is doing, in memory that the supervisor can read after the process has died.
/// That thread writes it, with plain stores, so that marking an event costs next to nothing.
struct alignas(64) Activity {
  static constexpr std::int32_t no_step = -1;

  /// The place in `Plan::step_places` of the user's code that is running, and its event.
  volatile std::int32_t step = no_step;
  volatile std::uint64_t entry = 0;
  /// While a processor has many events at once: the last of them. Otherwise not above `entry`.
  volatile std::uint64_t last_of_group = 0;
  volatile int thread_id = 0;
  /// Set by a thread that dies of its own fault, not of a signal that another sent.
  volatile bool own_fault = false;
  /// The place of the processor that is being made, or is in a hook.
  std::array<char, 300> preparing{};
  /// The text of an exception that ended the process.
  std::array<char, 4001> exception{};

  void prepare(std::string_view place) {
    preparing[place.copy(preparing.data(), preparing.size() - 1)] = 0;
  }
};

}  // namespace hepherd
