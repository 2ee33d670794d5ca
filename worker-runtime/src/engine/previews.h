#pragma once

#include <span>
#include <vector>

#include "core/histogram.h"
#include "engine/telemetry.h"

namespace hepherd {

/// The first histograms, with few enough bins to be drawn from the report.
Json previews_of(const std::vector<Histogram>& histograms, std::span<const double> sums);

}  // namespace hepherd
