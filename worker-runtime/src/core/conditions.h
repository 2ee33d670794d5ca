#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/buffer.h"
#include "hepherd/setup.h"

namespace hepherd {

/// A payload's file, and the runs that it is valid for, both ends included.
struct Interval {
  std::uint64_t first_run = 0;
  std::uint64_t last_run = 0;
  std::string file;
};

struct Conditions {
  std::string name;
  /// Ascending; no two overlap.
  std::vector<Interval> intervals;
};

/// Steps that take the same conditions undecoded use one series of payloads; a step that decodes
/// them has its own.
struct PayloadId {
  std::size_t series = 0;
  std::size_t interval = 0;
  auto operator<=>(const PayloadId&) const = default;
};

/// How a thread gets at the payloads that all of a job's processes share.
class Payloads {
 public:
  struct Recipe {
    const std::string& file;
    /// As `stamp_of` gave it when the job began.
    const std::string& stamp;
    /// Empty to take the file's bytes.
    const Setup::Decoder& decode;
  };

  /// Waits for it, or loads it if no other thread does. The bytes last until the range ends or
  /// another of the series is asked for.
  virtual Bytes get(PayloadId id, std::uint64_t entry, const Recipe& recipe) = 0;

 protected:
  ~Payloads() = default;
};

}  // namespace hepherd
