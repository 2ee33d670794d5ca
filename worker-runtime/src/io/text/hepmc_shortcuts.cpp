#include "io/text/hepmc_shortcuts.h"

#include <HepMC3/GenEvent.h>
#include <HepMC3/GenVertex.h>

#include <algorithm>
#include <charconv>
#include <ranges>
#include <utility>

#include "io/text/cursor.h"

namespace hepherd::text {

void VertexShortcuts::clear() {
  is_usual_ = true;
  ids_.clear();
  mothers_.clear();
  ends_.clear();
  shortcuts_.clear();
}

void VertexShortcuts::add_vertex(int id, std::string_view incoming) {
  int mother = 0;
  for (const auto word : std::views::split(incoming, ',')) {
    mother = 0;
    const char* end = word.data() + word.size();
    is_usual_ &= std::from_chars(word.data(), end, mother).ptr == end && mother > 0 &&
                 std::cmp_less_equal(mother, ends_.size());
    if (!is_usual_) return;
    is_usual_ =
        std::exchange(ends_[static_cast<std::size_t>(mother) - 1], End::listed) == End::none;
  }
  is_usual_ &= id < 0 && mother > 0 && mothers_.emplace(id, mother).second;
  ids_.push_back(id);
}

void VertexShortcuts::add_particle(int origin, std::size_t end) {
  if (origin < 0) {
    const auto known = mothers_.find(origin);
    is_usual_ &= known != mothers_.end();
    const std::size_t width = std::to_string(origin).size();
    if (is_usual_ && std::to_string(known->second).size() <= width)
      shortcuts_.push_back({end, width, known->second});
  } else if (std::cmp_greater(origin, ends_.size())) {
    is_usual_ = false;
  } else if (origin > 0) {
    const End before = std::exchange(ends_[static_cast<std::size_t>(origin) - 1], End::implicit);
    is_usual_ &= before != End::listed;
    if (before == End::none) ids_.push_back(0);
  }
  ends_.push_back(End::none);
}

void VertexShortcuts::apply(std::string& text) const {
  const auto is_plain = [&](const Shortcut& each) { return text[each.end - each.width] == '-'; };
  if (!is_usual_ || !std::ranges::all_of(shortcuts_, is_plain)) return;
  for (auto [end, width, mother] : shortcuts_) {
    for (; width > 0; --width, mother /= 10) text[--end] = static_cast<char>('0' + mother % 10);
  }
}

void VertexShortcuts::restore_ids(HepMC3::GenEvent& event) const {
  if (!is_usual_) return;
  if (event.vertices().size() != ids_.size())
    throw BadText("HepMC3 does not find all its vertices");
  // As in the library, the others get the ids that are free.
  int free_id = 0;
  for (std::size_t i = 0; i < ids_.size(); ++i) {
    while (ids_[i] == 0 && mothers_.contains(--free_id)) {
    }
    event.vertices()[i]->set_id(ids_[i] != 0 ? ids_[i] : free_id);
  }
}

}  // namespace hepherd::text
