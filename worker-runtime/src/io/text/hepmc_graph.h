#pragma once

#include <HepMC3/GenEvent.h>

#include <cstdint>
#include <vector>

#include "io/text/event_columns.h"

namespace hepherd::text {

/// Lays an event's particles and vertices out as arrays, in GeV and mm.
class HepmcGraph {
 public:
  void write_particles(const HepMC3::GenEvent& event, EventColumns& columns);
  /// After `write_particles`, which the rest also needs.
  void link(const HepMC3::GenEvent& event);
  /// After `link`. With `inherits`, a vertex with no position has that of its first mother's.
  void write_links(const HepMC3::GenEvent& event, bool inherits, EventColumns& columns);

  std::size_t particles() const { return particles_; }
  /// After `link`: those that come out of a vertex.
  std::size_t produced() const;
  /// The element of the particle with that id; -1 if there is none.
  std::int32_t element_of(int id) const {
    return id > 0 && std::size_t(id) <= elements_.size() ? elements_[id - 1] : -1;
  }

 private:
  /// The least and the greatest of some elements; -1 for each that there is not.
  struct Ends {
    std::int32_t first = -1;
    std::int32_t last = -1;
  };
  struct Node {
    const HepMC3::GenVertex* vertex;
    Ends incoming{};
    Ends outgoing{};
    const HepMC3::FourVector* position = nullptr;
    bool is_visited = false;
  };

  Ends attach(const std::vector<HepMC3::ConstGenParticlePtr>& particles, std::int32_t node,
              std::vector<std::int32_t>& nodes) const;
  const HepMC3::FourVector& position_of(std::int32_t node, const HepMC3::GenEvent& event,
                                        bool inherits);

  std::size_t particles_ = 0;
  std::vector<std::int32_t> elements_;
  std::vector<Node> nodes_;
  /// For each element, the node that it comes out of, and the one that it goes into.
  std::vector<std::int32_t> sources_;
  std::vector<std::int32_t> targets_;
  std::vector<std::int32_t> path_;
};

}  // namespace hepherd::text
