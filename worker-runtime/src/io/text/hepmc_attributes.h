#pragma once

#include <HepMC3/GenEvent.h>

#include "io/text/event_columns.h"
#include "io/text/hepmc_graph.h"

namespace hepherd::text {

bool uses_attributes(const EventColumns& columns);

/// Puts the attributes that have columns there, and all others in `attributes`, a line for each.
/// `graph` has had the event's particles. `text` is room to work in.
void write_attributes(const HepMC3::GenEvent& event, const HepmcGraph& graph, std::string& text,
                      EventColumns& columns);

}  // namespace hepherd::text
