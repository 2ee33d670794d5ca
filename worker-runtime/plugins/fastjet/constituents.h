#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <fastjet/PseudoJet.hh>
#include <optional>
#include <string>
#include <vector>

#include "hepherd/event.h"
#include "hepherd/setup.h"

namespace hepherd::jets {

/// The elements of a collection that are to be clustered.
class Constituents {
 public:
  /// Takes the parameters `input`, `select` and `invisible`.
  explicit Constituents(Setup& setup);

  /// Each has its place in the collection as its user index.
  std::vector<fastjet::PseudoJet> read(const Event& event) const;
  /// Of the whole collection.
  std::size_t size(const Event& event) const { return event[momentum_[0]].size(); }
  /// One of the collection's arrays.
  const std::string& column() const { return column_; }

 private:
  bool is_chosen(const Event& event, std::size_t index) const;

  std::string column_;
  bool cartesian_ = true;
  std::array<Reads<double[]>, 4> momentum_;
  std::optional<Reads<bool[]>> select_;
  std::optional<Reads<std::int32_t[]>> status_, pdg_id_;
  std::vector<std::int32_t> invisible_;
};

}  // namespace hepherd::jets
