#include <algorithm>
#include <format>
#include <limits>

#include "io/text/cursor.h"
#include "io/text/event_columns.h"
#include "io/text/hepmc_attributes.h"
#include "io/text/hepmc_graph.h"
#include "io/text/hepmc_library.h"
#include "io/text/hepmc_lines.h"

namespace hepherd::text {
namespace {

bool uses_links(const EventColumns& columns) {
  using enum Slot;
  constexpr std::array slots{mother1, mother2, daughter1, daughter2,  vx,      vy,
                             vz,      vt,      vertex,    end_vertex, vertices};
  return std::ranges::any_of(slots, [&](Slot slot) { return columns.is_used(slot); });
}

class HepmcParser final : public EventParser {
 public:
  explicit HepmcParser(const Head& head) : head_(head), library_(head.dialect) {}

  void parse(std::string_view text, EventColumns& columns) override {
    lines_.prepare(text, head_.dialect);
    HepMC3::GenEvent& event = library_.read(lines_.text);
    const bool is_version_3 = head_.dialect == Dialect::hepmc3;
    if (is_version_3) lines_.shortcuts.restore_ids(event);
    columns.put(Slot::event_number, lines_.event_number);
    write_weights(event.weights(), columns);
    graph_.write_particles(event, columns);
    graph_.link(event);
    if (graph_.particles() != lines_.particles ||
        (is_version_3 && graph_.produced() != lines_.produced)) {
      throw BadText("HepMC3 cannot link all its particles to their vertices");
    }
    if (uses_links(columns)) {
      const std::string cycles = event.attribute_as_string("cycles");
      graph_.write_links(event, is_version_3 && (cycles.empty() || cycles == "0"), columns);
    }
    if (uses_attributes(columns)) write_attributes(event, graph_, attributes_, columns);
  }

 private:
  void write_weights(std::span<const double> values, EventColumns& columns) {
    // The library stops at a value that it cannot read, and in version 2 makes one up for none.
    if (values.size() < lines_.weights) throw BadText("one of its weights is no finite number");
    values = values.first(lines_.weights);
    check_names();
    const std::size_t named = head_.weights.size();
    if (!values.empty() && values.size() < named) {
      throw BadText(std::format("it has {} weights, but the file names {}", values.size(), named));
    }
    columns.put(Slot::weight, values.empty() ? 1.0 : values[head_.nominal.value_or(0)]);
    for (std::size_t index = 0; index < named; ++index) {
      columns.put_named_weight(
          index, values.empty() ? std::numeric_limits<double>::quiet_NaN() : values[index]);
    }
    const auto rest = values.subspan(std::min(std::max<std::size_t>(named, 1), values.size()));
    columns.put(Slot::weight_count, static_cast<std::int32_t>(rest.size()));
    std::ranges::copy(rest, columns.extend<double>(Slot::weights, rest.size()));
  }

  void check_names() {
    if (lines_.weight_names.empty() || lines_.weight_names == checked_names_) return;
    if (!std::ranges::equal(weight_names_in(lines_.weight_names), head_.weights, {}, {},
                            &NamedWeight::name)) {
      throw BadText("it names other weights than the file's first event does");
    }
    checked_names_ = lines_.weight_names;
  }

  const Head& head_;
  HepmcLines lines_;
  HepmcLibrary library_;
  HepmcGraph graph_;
  std::string checked_names_;
  std::string attributes_;
};

}  // namespace

std::unique_ptr<EventParser> make_hepmc_parser(const Head& head) {
  return std::make_unique<HepmcParser>(head);
}

}  // namespace hepherd::text
