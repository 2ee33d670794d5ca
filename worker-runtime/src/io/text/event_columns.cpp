#include "io/text/event_columns.h"

#include <algorithm>
#include <cctype>
#include <set>

namespace hepherd::text {
namespace {

enum class Found : std::uint8_t { always, in_lhe, in_hepmc, in_groups };
enum class Role : std::uint8_t { number, counter, array, text_counter, text };

/// An array belongs to the last counter before it.
struct Field {
  Slot slot;
  const char* name;
  Type type;
  Found found = Found::always;
  Role role = Role::number;
  /// Its name in the Les Houches accord.
  const char* alias = nullptr;
};

std::vector<Field> all_fields() {
  using enum Found;
  using enum Role;
  constexpr Type whole = Type::int32;
  constexpr Type real = Type::float64;
  return {
      {Slot::weight, "weight", real, always, number, "XWGTUP"},
      {Slot::event_number, "eventNumber", Type::int64, in_hepmc},
      {Slot::process_id, "processId", whole, always, number, "IDPRUP"},
      {Slot::scale, "scale", real, always, number, "SCALUP"},
      {Slot::alpha_qed, "alphaQED", real, always, number, "AQEDUP"},
      {Slot::alpha_s, "alphaS", real, always, number, "AQCDUP"},
      {Slot::interactions, "nMPI", whole, in_hepmc},
      {Slot::starts_group, "startsGroup", Type::boolean, in_groups},
      {Slot::cross_section, "crossSection", real},
      {Slot::cross_section_error, "crossSectionError", real},
      {Slot::pdf_id1, "pdf_id1", whole, in_hepmc},
      {Slot::pdf_id2, "pdf_id2", whole, in_hepmc},
      {Slot::pdf_x1, "pdf_x1", real, in_hepmc},
      {Slot::pdf_x2, "pdf_x2", real, in_hepmc},
      {Slot::pdf_scale, "pdf_scale", real, in_hepmc},
      {Slot::pdf_xf1, "pdf_xf1", real, in_hepmc},
      {Slot::pdf_xf2, "pdf_xf2", real, in_hepmc},
      {Slot::pdf_set1, "pdf_set1", whole, in_hepmc},
      {Slot::pdf_set2, "pdf_set2", whole, in_hepmc},
      {Slot::particles, "nParticle", whole, always, counter, "NUP"},
      {Slot::pdg_id, "Particle_pdgId", whole, always, array, "IDUP"},
      {Slot::status, "Particle_status", whole, always, array, "ISTUP"},
      {Slot::px, "Particle_px", real, always, array},
      {Slot::py, "Particle_py", real, always, array},
      {Slot::pz, "Particle_pz", real, always, array},
      {Slot::e, "Particle_e", real, always, array},
      {Slot::mass, "Particle_mass", real, always, array},
      {Slot::mother1, "Particle_mother1", whole, always, array},
      {Slot::mother2, "Particle_mother2", whole, always, array},
      {Slot::daughter1, "Particle_daughter1", whole, in_hepmc, array},
      {Slot::daughter2, "Particle_daughter2", whole, in_hepmc, array},
      {Slot::color1, "Particle_color1", whole, always, array},
      {Slot::color2, "Particle_color2", whole, always, array},
      {Slot::lifetime, "Particle_lifetime", real, in_lhe, array, "VTIMUP"},
      {Slot::spin, "Particle_spin", real, in_lhe, array, "SPINUP"},
      {Slot::vx, "Particle_vx", real, in_hepmc, array},
      {Slot::vy, "Particle_vy", real, in_hepmc, array},
      {Slot::vz, "Particle_vz", real, in_hepmc, array},
      {Slot::vt, "Particle_vt", real, in_hepmc, array},
      {Slot::vertex, "Particle_vertexIdx", whole, in_hepmc, array},
      {Slot::end_vertex, "Particle_endVertexIdx", whole, in_hepmc, array},
      {Slot::vertices, "nVertex", whole, in_hepmc, counter},
      {Slot::vertex_status, "Vertex_status", whole, in_hepmc, array},
      {Slot::weight_count, "nWeights", whole, always, counter},
      {Slot::weights, "weights", real, always, array},
      {Slot::attribute_bytes, "attributes#", whole, always, text_counter},
      {Slot::attributes, "attributes", Type::int8, always, text},
      {Slot::comment_bytes, "comments#", whole, in_lhe, text_counter},
      {Slot::comments, "comments", Type::int8, in_lhe, text},
  };
}

bool is_in(const Head& head, Found found) {
  if (found == Found::in_groups) return head.has_event_groups;
  return found == Found::always || (found == Found::in_lhe) == (head.dialect == Dialect::lhe);
}

/// As the generator's are named: a minus sign is spelt, as pairs of variations differ in it alone.
std::string weight_column(std::string_view name) {
  constexpr std::size_t most_letters = 150;
  std::string column = "weight_";
  for (const char letter : name.substr(0, most_letters)) {
    const bool is_kept = std::isalnum(static_cast<unsigned char>(letter)) != 0;
    column += is_kept ? letter : (letter == '-' ? 'm' : '_');
  }
  return column;
}

}  // namespace

Layout layout_of(const Head& head) {
  Layout layout;
  ColumnId counter = 0;
  for (const Field& field : all_fields()) {
    if (!is_in(head, field.found)) continue;
    Column column{.name = field.name,
                  .type = field.type,
                  .is_text = field.role == Role::text,
                  .is_hidden = field.role == Role::text_counter};
    if (field.role == Role::counter || column.is_hidden) counter = layout.columns.size();
    if (field.role == Role::array || column.is_text) column.counter = counter;
    if (field.alias != nullptr && head.dialect == Dialect::lhe) column.aliases = {field.alias};
    layout.columns.push_back(std::move(column));
    layout.slots.push_back(static_cast<std::size_t>(field.slot));
  }
  std::set<std::string> taken;
  for (std::size_t index = 0; index < head.weights.size(); ++index) {
    std::string name = index == head.nominal ? "weight" : weight_column(head.weights[index].name);
    while (!taken.insert(name).second) name += "_" + std::to_string(index);
    layout.weight_columns.push_back(name);
    if (index == head.nominal) continue;
    layout.columns.push_back({.name = name, .type = Type::float64});
    layout.slots.push_back(static_cast<std::size_t>(Slot::named_weights) + index);
  }
  return layout;
}

void EventColumns::reset(std::size_t named_weights, const std::vector<std::size_t>& used) {
  values_.resize(static_cast<std::size_t>(Slot::named_weights) + named_weights);
  used_.assign(values_.size(), false);
  for (const std::size_t slot : used) used_[slot] = true;
  clear();
}

void EventColumns::clear() {
  for (Buffer& values : values_) values.resize(0);
}

void EventColumns::put_text(Slot counter, Slot slot, std::string_view text) {
  put(counter, static_cast<std::int32_t>(text.size()));
  std::ranges::copy(text, extend<char>(slot, text.size()));
}

}  // namespace hepherd::text
