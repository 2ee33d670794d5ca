#pragma once

#include <Pythia8/Pythia.h>

#include <vector>

// All that reaches into Pythia's private members.
namespace hepherd::pythia {

/// The trials of the hard process since the last `restore`. Each picks a process in proportion
/// to its greatest differential cross-section, and is selected with the probability σ / σ_max.
struct Trials {
  double tried = 0;
  double selected = 0;
  /// The sum of those probabilities, each times the weight that makes up for biased sampling.
  double expected_weight = 0;
  /// The sum of σ_max over the processes.
  double ceiling_millibarns = 0;
};

Trials trials(const Pythia8::Pythia& pythia);

/// Les Houches events count as one.
std::size_t count_processes(const Pythia8::Pythia& pythia);

/// The parts of an initialised Pythia that one event changes and the next would read.
class InitialState {
 public:
  explicit InitialState(Pythia8::Pythia& pythia);
  void restore(Pythia8::Pythia& pythia) const;

 private:
  std::vector<Pythia8::BeamParticle> beams_;
  Pythia8::Info info_;
  Pythia8::StringFlav flavours_;
  Pythia8::StringFragmentation strings_;
};

}  // namespace hepherd::pythia
