#pragma once

#include <Pythia8/Pythia.h>

#include <array>
#include <cstdint>
#include <set>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "hepherd/event.h"
#include "hepherd/setup.h"

namespace hepherd::pythia {

/// Gives an LHE input's events to Pythia's own reader of that format, as text made from the
/// columns. So Pythia finds the header's cards, and an event's scales and attributes, where it
/// would in a file.
class LheFeed {
 public:
  /// Renames the input's particles to `LHEParticle`.
  explicit LheFeed(Setup& setup);

  void set_beams(Pythia8::Settings& settings) const;
  /// Before Pythia starts. This must outlive it.
  void attach(Pythia8::Pythia& pythia);
  /// Makes it Pythia's next event, with a weight of 1. Throws for one that Pythia cannot take.
  void offer(const Event& event);

  double weight(const Event& event) const { return event[weight_]; }
  /// `factor` is the weight that Pythia gave the event; 0 if it was vetoed.
  Generated terms(const Event& event, double factor) const;
  /// The input's other weights.
  void scale_weights(Event& event, double factor) const;
  std::set<std::string> weight_columns() const { return weight_columns_; }

 private:
  struct Beam {
    int pdg_id;
    double energy_gev;
    bool operator==(const Beam&) const = default;
  };

  void read_runs(Setup& setup);
  void check_history(const Event& event) const;

  std::array<Beam, 2> beams_{};
  /// Whether the mean weight is the cross-section; otherwise the header gives that.
  bool weights_are_picobarns_ = false;
  std::istringstream header_;
  std::stringstream events_;

  Reads<double> weight_, cross_section_;
  Reads<std::int32_t> process_id_;
  std::vector<Reads<double>> scale_and_couplings_;
  Reads<std::int32_t[]> pdg_id_, status_, mother1_, mother2_, color1_, color2_;
  std::vector<Reads<double[]>> reals_;
  Reads<std::int8_t[]> attributes_, comments_;
  std::set<std::string> weight_columns_;
  std::vector<std::pair<Reads<double>, Writes<double>>> named_weights_;
  Reads<double[]> listed_weights_;
  Writes<double[]> scaled_weights_;
};

}  // namespace hepherd::pythia
