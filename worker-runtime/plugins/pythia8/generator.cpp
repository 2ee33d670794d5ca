#include "generator.h"

#include <algorithm>
#include <functional>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>

namespace hepherd::pythia {
namespace {

constexpr int max_tries = 100;
constexpr double picobarns_per_millibarn = 1e9;

bool vetoes_often(Pythia8::Settings& settings) {
  return settings.flag("Diffraction:doHard") || settings.flag("PDF:beamA2gamma") ||
         settings.flag("PDF:beamB2gamma") || settings.mode("Beams:idA") == 22 ||
         settings.mode("Beams:idB") == 22 || !settings.wvec("Init:plugins").empty();
}

}  // namespace

Generator::Generator(std::unique_ptr<Pythia8::Pythia> pythia)
    : pythia_(std::move(pythia)),
      record_(pythia_->flag("PartonLevel:all") ? &pythia_->event : &pythia_->process),
      vetoes_often_(vetoes_often(pythia_->settings)) {
  pythia_->setRndmEnginePtr(engine_);
  if (pythia_->flag("Random:setSeed")) {
    std::ranges::generate(salt_, std::mt19937_64(pythia_->mode("Random:seed")));
  }
}

bool Generator::initialise() {
  if (!pythia_->init()) return false;
  initial_ = std::make_unique<InitialState>(*pythia_);
  return true;
}

bool Generator::has_cross_section() const {
  return trials(*pythia_).ceiling_millibarns > 0 && !pythia_->flag("SecondHard:generate") &&
         !pythia_->flag("Beams:allowVariableEnergy");
}

void Generator::start_event(Seed seed) {
  std::ranges::transform(seed, salt_, seed.begin(), std::plus());
  initial_->restore(*pythia_);
  engine_->start(seed);
}

bool Generator::shower(Seed seed) {
  start_event(seed);
  // Merging vetoes an event by giving it no weight.
  return pythia_->next() && info().weightContainerPtr->collectWeightNominal() != 0;
}

Generated Generator::generate(Seed seed) {
  start_event(seed);
  for (int tries = 0; tries < max_tries; ++tries) {
    if (pythia_->next()) return terms();
  }
  std::string problem = "Pythia failed " + std::to_string(max_tries) + " times in a row:";
  for (const auto& [message, times] : pythia_->logger) {
    if (times >= max_tries) problem += "\n" + message;
  }
  throw std::runtime_error(problem);
}

// The cross-section is the ceiling times the weight that survives per trial. The weight expected of
// the trials, less what was selected and then lost, has the same mean and a third of the variance,
// unless much is lost.
Generated Generator::terms() const {
  const Trials sums = trials(*pythia_);
  Pythia8::WeightContainer& weights = *info().weightContainerPtr;
  const double survived = vetoes_often_
                              ? weights.weightNominal
                              : sums.expected_weight - (sums.selected - 1) * weights.weightNominal;
  return {.picobarns = survived * sums.ceiling_millibarns * picobarns_per_millibarn,
          .trials = sums.tried,
          .weight = weights.collectWeightNominal()};
}

}  // namespace hepherd::pythia
