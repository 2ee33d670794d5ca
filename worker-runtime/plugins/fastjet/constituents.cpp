#include "constituents.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>
#include <stdexcept>

namespace hepherd::jets {
namespace {

using Names = std::array<std::string, 4>;

fastjet::PseudoJet from_polar(double pt, double eta, double phi, double mass) {
  const double pz = pt * std::sinh(eta);
  return {pt * std::cos(phi), pt * std::sin(phi), pz, std::hypot(pt, pz, mass)};
}

}  // namespace

Constituents::Constituents(Setup& setup) {
  const auto input = setup.parameter<std::string>("input", "Particle");
  std::set<std::string> arrays;
  for (const ColumnInfo& column : setup.columns()) {
    if (column.is_array) arrays.insert(column.name);
  }
  const auto has = [&](const std::string& name) { return arrays.contains(input + "_" + name); };

  const Names cartesian{"px", "py", "pz", "e"};
  const Names polar{"pt", "eta", "phi", "mass"};
  cartesian_ = std::ranges::all_of(cartesian, has);
  if (!cartesian_ && !std::ranges::all_of(polar, has)) {
    setup.refuse_parameter("input", "there are no arrays " + input + "_{px,py,pz,e} or " + input +
                                        "_{pt,eta,phi,mass}. Name the collection to cluster.");
  }
  const Names& names = cartesian_ ? cartesian : polar;
  column_ = input + "_" + names[0];
  for (std::size_t part = 0; part < names.size(); ++part) {
    momentum_[part] = setup.reads<double[]>(input + "_" + names[part]);
  }

  if (setup.has_parameter("select")) {
    if (setup.has_parameter("invisible")) {
      setup.refuse_parameter("invisible", "`select` replaces it, so give only one of them.");
    }
    select_ = setup.reads<bool[]>(setup.parameter<std::string>("select"));
    return;
  }
  if (has("status")) status_ = setup.reads<std::int32_t[]>(input + "_status");
  if (has("pdgId") || setup.has_parameter("invisible")) {
    pdg_id_ = setup.reads<std::int32_t[]>(input + "_pdgId");
    invisible_ =
        setup.parameter<std::vector<std::int32_t>>("invisible", {12, 14, 16, 1000022, 1000039});
    for (std::int32_t& code : invisible_) code = std::abs(code);
  }
}

bool Constituents::is_chosen(const Event& event, std::size_t index) const {
  if (select_) return event[*select_][index];
  if (status_ && event[*status_][index] != 1) return false;
  return !pdg_id_ || std::ranges::count(invisible_, std::abs(event[*pdg_id_][index])) == 0;
}

std::vector<fastjet::PseudoJet> Constituents::read(const Event& event) const {
  const std::array parts{event[momentum_[0]], event[momentum_[1]], event[momentum_[2]],
                         event[momentum_[3]]};
  const std::size_t length = parts[0].size();
  if (select_ && event[*select_].size() != length) {
    throw std::runtime_error("`select` has " + std::to_string(event[*select_].size()) +
                             " elements, but " + column_ + " has " + std::to_string(length));
  }
  std::vector<fastjet::PseudoJet> chosen;
  chosen.reserve(length);
  for (std::size_t index = 0; index < length; ++index) {
    if (!is_chosen(event, index)) continue;
    const double a = parts[0][index], b = parts[1][index], c = parts[2][index], d = parts[3][index];
    chosen.push_back(cartesian_ ? fastjet::PseudoJet(a, b, c, d) : from_polar(a, b, c, d));
    // FastJet's tiles are indexed by rapidity, unchecked.
    if (!std::isfinite(chosen.back().m2())) {
      throw std::runtime_error("the momentum of element " + std::to_string(index) + " of " +
                               column_ + "'s collection is not finite");
    }
    chosen.back().set_user_index(static_cast<int>(index));
  }
  return chosen;
}

}  // namespace hepherd::jets
