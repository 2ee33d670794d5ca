#include "io/text/hepmc_graph.h"

#include <HepMC3/GenParticle.h>
#include <HepMC3/GenVertex.h>

#include <algorithm>

#include "io/text/hepmc_lines.h"

namespace hepherd::text {

void HepmcGraph::write_particles(const HepMC3::GenEvent& event, EventColumns& columns) {
  const double per_gev = event.momentum_unit() == HepMC3::Units::MEV ? 1000 : 1;
  elements_.clear();
  std::int32_t count = 0;
  for (const auto& particle : event.particles()) {
    const HepMC3::GenParticleData& data = particle->data();
    elements_.push_back(data.status == placeholder_status ? -1 : count++);
    if (data.status == placeholder_status) continue;
    columns.put<std::int32_t>(Slot::pdg_id, data.pid);
    columns.put<std::int32_t>(Slot::status, data.status);
    columns.put(Slot::px, data.momentum.px() / per_gev);
    columns.put(Slot::py, data.momentum.py() / per_gev);
    columns.put(Slot::pz, data.momentum.pz() / per_gev);
    columns.put(Slot::e, data.momentum.e() / per_gev);
    columns.put(Slot::mass, data.mass / per_gev);
  }
  columns.put(Slot::particles, count);
  particles_ = static_cast<std::size_t>(count);
}

void HepmcGraph::link(const HepMC3::GenEvent& event) {
  nodes_.clear();
  for (const auto& vertex : event.vertices()) nodes_.push_back({vertex.get()});
  const auto id_of = [](const Node& node) { return node.vertex->id(); };
  if (!std::ranges::is_sorted(nodes_, std::greater{}, id_of)) {
    std::ranges::stable_sort(nodes_, std::greater{}, id_of);
  }
  sources_.assign(particles_, -1);
  targets_.assign(particles_, -1);
  std::int32_t index = 0;
  for (Node& node : nodes_) {
    node.incoming = attach(node.vertex->particles_in(), index, targets_);
    node.outgoing = attach(node.vertex->particles_out(), index++, sources_);
  }
}

HepmcGraph::Ends HepmcGraph::attach(const std::vector<HepMC3::ConstGenParticlePtr>& particles,
                                    std::int32_t node, std::vector<std::int32_t>& nodes) const {
  Ends ends;
  for (const auto& particle : particles) {
    const std::int32_t element = element_of(particle->id());
    if (element < 0) continue;
    nodes[element] = node;
    ends.first = ends.first < 0 ? element : std::min(ends.first, element);
    ends.last = std::max(ends.last, element);
  }
  if (ends.last == ends.first) ends.last = -1;
  return ends;
}

std::size_t HepmcGraph::produced() const {
  return particles_ - static_cast<std::size_t>(std::ranges::count(sources_, -1));
}

void HepmcGraph::write_links(const HepMC3::GenEvent& event, bool inherits, EventColumns& columns) {
  const double millimetres = event.length_unit() == HepMC3::Units::CM ? 10 : 1;
  columns.put(Slot::vertices, static_cast<std::int32_t>(nodes_.size()));
  for (const Node& node : nodes_) {
    columns.put<std::int32_t>(Slot::vertex_status, node.vertex->status());
  }
  std::ranges::copy(sources_, columns.extend<std::int32_t>(Slot::vertex, particles_));
  std::ranges::copy(targets_, columns.extend<std::int32_t>(Slot::end_vertex, particles_));
  for (std::size_t element = 0; element < particles_; ++element) {
    const std::int32_t source = sources_[element];
    const std::int32_t target = targets_[element];
    const Ends mothers = source < 0 ? Ends{} : nodes_[source].incoming;
    const Ends daughters = target < 0 ? Ends{} : nodes_[target].outgoing;
    columns.put(Slot::mother1, mothers.first);
    columns.put(Slot::mother2, mothers.last);
    columns.put(Slot::daughter1, daughters.first);
    columns.put(Slot::daughter2, daughters.last);
    const HepMC3::FourVector& position = position_of(source, event, inherits);
    columns.put(Slot::vx, position.x() * millimetres);
    columns.put(Slot::vy, position.y() * millimetres);
    columns.put(Slot::vz, position.z() * millimetres);
    columns.put(Slot::vt, position.t() * millimetres);
  }
}

// What `GenVertex::position` gives, but that looks an attribute up at each step of a recursion
// which a loop in the event would never end.
const HepMC3::FourVector& HepmcGraph::position_of(std::int32_t node, const HepMC3::GenEvent& event,
                                                  bool inherits) {
  path_.clear();
  while (node >= 0 && !nodes_[node].is_visited) {
    Node& here = nodes_[node];
    here.is_visited = true;
    if (here.vertex->has_set_position()) {
      here.position = &here.vertex->data().position;
      break;
    }
    path_.push_back(node);
    const auto& mothers = here.vertex->particles_in();
    const std::int32_t mother = inherits && !mothers.empty() ? element_of(mothers[0]->id()) : -1;
    node = mother < 0 ? -1 : sources_[mother];
  }
  const bool is_found = node >= 0 && nodes_[node].position != nullptr;
  const HepMC3::FourVector& position = is_found ? *nodes_[node].position : event.event_pos();
  for (const std::int32_t passed : path_) nodes_[passed].position = &position;
  return position;
}

}  // namespace hepherd::text
