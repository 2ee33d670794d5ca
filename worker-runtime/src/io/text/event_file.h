#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/text/text_stream.h"

namespace hepherd::text {

enum class Dialect : std::uint8_t { lhe, hepmc2, hepmc3 };

struct NamedWeight {
  std::string name;
  std::string description{};
};

/// What a file's header and first event say of all its events.
struct Head {
  Dialect dialect = Dialect::lhe;
  /// In the file's order.
  std::vector<NamedWeight> weights{};
  /// Which of those is the event's own. In an LHE file, none is.
  std::optional<std::size_t> nominal{};
  double cross_section_pb = 0;
  double cross_section_error_pb = 0;
  bool has_event_groups = false;
  /// 0 if there is none.
  std::size_t first_event_bytes = 0;
  /// For outputs to keep: name and text.
  std::vector<std::pair<std::string, std::string>> texts{};
};

/// A file whose header has been passed. Damage is an `Error`, and only once all events before it
/// are given.
class EventFile {
 public:
  virtual ~EventFile() = default;

  /// The next event's text, unchecked; it lasts until the next call. Nothing at the file's end.
  virtual std::optional<std::string_view> next() = 0;
  /// In place of the first `next`.
  virtual Head survey() = 0;
};

/// By the start of a stream, of which it drops only a byte-order mark. Nothing for other content.
std::optional<Dialect> find_dialect(TextStream& stream);

/// `stream` must outlive the file. `place` is where the job names it.
std::unique_ptr<EventFile> open_event_file(TextStream& stream, const std::string& place);
std::unique_ptr<EventFile> open_lhe_file(TextStream& stream);
std::unique_ptr<EventFile> open_hepmc_file(TextStream& stream, Dialect dialect);

}  // namespace hepherd::text
