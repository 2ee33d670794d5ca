#pragma once

#include <array>
#include <cstdint>

namespace hepherd {

/// What a process is doing, in memory that the supervisor can read after the process has died.
/// One process writes it, with plain stores, so that marking an event costs next to nothing.
struct alignas(64) Activity {
  static constexpr std::int32_t no_step = -1;

  /// The place in `Plan::step_places` of the user's code that is running, and its event.
  volatile std::int32_t step = no_step;
  volatile std::uint64_t entry = 0;
  /// Set by a process that dies of its own fault, not of a signal that another sent.
  volatile bool own_fault = false;
  /// The text of an exception that ended the process.
  std::array<char, 1000> exception{};
};

}  // namespace hepherd
