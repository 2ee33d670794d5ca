#pragma once

#include <string>

#include "steps/scope.h"

namespace hepherd {

/// Whether a name such as `Jet_muonIdx1` or `idx_muon` says that it points into `collection`.
/// `Jet_genJetIdx` does not point into `Jet` where there are `GenJet_*` too.
bool looks_like_index(const std::string& column, const std::string& collection, const Scope& scope);

/// Whether a name such as `nJets` or `jet_n` says that it counts `collection`.
bool looks_like_count(const std::string& column, const std::string& collection);

}  // namespace hepherd
