#pragma once

#include <span>
#include <vector>

#include "core/histogram.h"
#include "core/sink.h"

namespace hepherd {

/// Writes each histogram as a TH1D, durably. `sums` holds their contents one after the other.
OutputFile write_histogram_file(const PartPaths& paths, const std::vector<Histogram>& histograms,
                                std::span<const double> sums, const std::string& provenance);

}  // namespace hepherd
