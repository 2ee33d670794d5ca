#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace HepMC3 {
class GenEvent;
}

namespace hepherd::text {

/// HepMC3 searches all vertices for each particle that names one, which is most of its time. So
/// such a particle is given to it as the daughter of one that enters its vertex. The graph is the
/// same, but the library then forgets the vertex's id.
class VertexShortcuts {
 public:
  void clear();
  /// Each line in turn. `incoming` is what is between a vertex's brackets.
  void add_vertex(int id, std::string_view incoming);
  /// `end` is where its origin ends in the event's text.
  void add_particle(int origin, std::size_t end);

  /// Changes nothing in an event that is unusual in any way.
  void apply(std::string& text) const;
  /// For the event that was read from that text.
  void restore_ids(HepMC3::GenEvent& event) const;

 private:
  enum class End : std::uint8_t { none, implicit, listed };
  struct Shortcut {
    std::size_t end;
    std::size_t width;
    int mother;
  };

  bool is_usual_ = true;
  /// In the order that the library makes the vertices; 0 for one with no line of its own.
  std::vector<int> ids_;
  /// By a vertex's id, a particle that enters it.
  std::unordered_map<int, int> mothers_;
  /// For each particle so far.
  std::vector<End> ends_;
  std::vector<Shortcut> shortcuts_;
};

}  // namespace hepherd::text
