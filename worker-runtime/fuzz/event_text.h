#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/buffer.h"

namespace hepherd::text {

struct Reading {
  /// The bytes of each one's columns, or the message for one that does not parse.
  std::vector<std::string> events;
  std::size_t bad_events = 0;
  /// Of the error that ended the file early.
  std::string error_code;

  bool operator==(const Reading&) const = default;
};

Reading read_event_text(Bytes content, std::uint32_t parcel_events);

}  // namespace hepherd::text

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);
