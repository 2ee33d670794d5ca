#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "core/lumi_set.h"
#include "core/range.h"
#include "core/sink.h"
#include "engine/plan.h"
#include "process/arena.h"

// What the supervisor and its children say to each other. Bulk data stays in the arena.
namespace hepherd::message {

/// To the template, with a socket: fork a process for this seat.
struct Spawn {
  std::size_t seat = 0;
  std::string name;
  std::string log;
};
struct Ready {
  Plan plan;
};
struct Hello {
  int pid = 0;
};

struct ProcessRange {
  Range range;
};
/// The range may end early, when its events prove slow or large. Its tally and then each stream's
/// piece are in the extents that were granted for it.
struct RangeDone {
  std::uint64_t end = 0;
  std::vector<std::uint32_t> kept;
  double step_seconds = 0;
  double io_seconds = 0;
  std::vector<LumiSpan> lumis;
};
/// In a serial job, where no process ends of it.
struct Threw {
  std::string text;
};
struct Unreadable {
  Range entries;
  std::string problem;
};

struct Slice {
  Extent piece;
  std::uint32_t entries = 0;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};
struct SealColumns {
  std::size_t stream = 0;
  std::size_t first = 0;
  std::size_t last = 0;
  std::vector<Slice> slices;
};
/// The block is in the extent that was granted for it.
struct Sealed {};

struct AppendCluster {
  std::size_t stream = 0;
  std::size_t number = 0;
  Part part;
  std::vector<Extent> blocks;
};
struct Appended {
  Part part;
};

struct FinishStream {
  std::size_t stream = 0;
  std::vector<Part> parts;
  std::string provenance{};
};
struct WriteHistograms {
  Extent sums;
  std::string provenance;
};
struct Finished {
  std::vector<OutputFile> files;
};

/// Asked once in a task, when the size of its result is known.
struct Allocate {
  std::vector<std::uint64_t> sizes;
};
struct Granted {
  std::vector<Extent> extents;
};

struct Failed {
  std::string code;
  std::string problem;
  bool refused = false;
};

}  // namespace hepherd::message

namespace hepherd {

using Message =
    std::variant<message::Spawn, message::Ready, message::Hello, message::ProcessRange,
                 message::RangeDone, message::Threw, message::Unreadable, message::SealColumns,
                 message::Sealed, message::AppendCluster, message::Appended, message::FinishStream,
                 message::WriteHistograms, message::Finished, message::Allocate, message::Granted,
                 message::Failed>;

std::string encode(const Message& message);
Message decode(const std::string& bytes);

message::Failed as_message(const Error& error);
[[noreturn]] void rethrow(const message::Failed& failed);

}  // namespace hepherd
