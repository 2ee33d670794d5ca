#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/event_file.h"
#include "io/text/hepmc_shortcuts.h"

namespace hepherd::text {

/// The status of a particle that is not in the file.
inline constexpr int placeholder_status = std::numeric_limits<int>::min();

/// An event's text, made safe for HepMC3's readers. They take two blanks for a field, trust counts
/// and indexes, and leave out without a word what they cannot link.
class HepmcLines {
 public:
  /// Throws `BadText` for an event that is not whole.
  void prepare(std::string_view event, Dialect dialect);

  std::string text;
  /// HepMC3 holds it in 32 bits.
  std::int64_t event_number = 0;
  /// What the library must find, placeholders aside.
  std::size_t particles = 0;
  std::size_t weights = 0;
  /// Version 3 only: the particles that name a mother or a vertex.
  std::size_t produced = 0;
  /// Version 3 only: how `text` differs from the event.
  VertexShortcuts shortcuts;
  /// Version 2 only: the `N` line, which the library is not given.
  std::string weight_names;

 private:
  struct Vertex {
    int barcode;
    /// Where its line ends in `text`.
    std::size_t line_end;
    std::int64_t particles_due;
    bool has_incoming = false;
    bool has_outgoing = false;
  };

  std::string_view with_single_blanks(std::string_view line);
  void add_version_3(std::string_view line);
  void add_version_2(std::string_view line);
  void add_particle_2(std::string_view line);
  void link_vertices_2();

  /// What the `E` line states: particles in version 3, and vertices in version 2.
  std::size_t stated_ = 0;
  std::string line_;
  std::vector<Vertex> vertices_;
  std::vector<int> end_vertices_;
};

/// Of version 3's `W` line before the events, or version 2's `N` line in one.
std::vector<std::string> weight_names_in(std::string_view line);

}  // namespace hepherd::text
