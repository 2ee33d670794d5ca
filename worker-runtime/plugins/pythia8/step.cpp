#include <Pythia8/Pythia.h>

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "columns.h"
#include "commands.h"
#include "generator.h"
#include "hepherd/processor.h"
#include "review.h"
#include "transcript.h"

namespace hepherd::pythia {
namespace {

std::unique_ptr<Pythia8::Pythia> quiet_pythia() {
  // It would win over the path given here, and may be that of another Pythia's data.
  unsetenv("PYTHIA8DATA");
  auto pythia = std::make_unique<Pythia8::Pythia>(HEPHERD_PYTHIA_XMLDOC, false);
  for (const char* listing : {"Count", "ShowInfo", "ShowProcess", "ShowEvent"}) {
    pythia->settings.mode(std::string("Next:number") + listing, 0);
  }
  return pythia;
}

std::unique_ptr<Generator> start_generator(Setup& setup) {
  Transcript transcript;
  auto pythia = quiet_pythia();
  read_commands(setup, *pythia, transcript);
  review(setup, pythia->settings);
  // These would hide why initialisation failed.
  pythia->settings.resetFlag("Print:quiet");
  pythia->settings.resetFlag("Print:errors");
  pythia->settings.resetMode("Print:verbosity");

  auto generator = std::make_unique<Generator>(std::move(pythia));
  bool failed = !generator->initialise();
  std::string reasons;
  for (const std::string& complaint : transcript.take_complaints()) {
    // Pythia goes on without a plug-in that it cannot load.
    failed |= complaint.starts_with("Error") && complaint.find("_plugin") != std::string::npos;
    reasons += "\n  " + complaint;
  }
  if (failed) throw std::runtime_error("Pythia could not start with these settings:" + reasons);
  if (!reasons.empty()) setup.warn("As it started, Pythia said:" + reasons);
  return generator;
}

class Step : public Processor {
 public:
  explicit Step(Setup& setup)
      : generator_(start_generator(setup)),
        random_(setup.draws()),
        weights_(setup, generator_->info()),
        process_(setup),
        particles_(setup) {
    setup.threading(Threading::copied);
    setup.keeps_all();
    if (generator_->has_cross_section()) {
      cross_section_ = setup.generates();
    } else {
      setup.warn(
          "The report has no cross-section with SecondHard, LowEnergyQCD or a variable energy.");
    }
  }

  bool process(Event& event) const override {
    Seed seed;
    for (std::uint64_t& word : seed) word = event[random_].bits();
    const Generated generated = generator_->generate(seed);
    if (cross_section_) event.count(*cross_section_, generated);
    weights_.write(generator_->info(), event);
    process_.write(generator_->info(), event);
    particles_.write(generator_->record(), event);
    return true;
  }

 private:
  std::unique_ptr<Generator> generator_;
  Draws random_;
  WeightColumns weights_;
  ProcessColumns process_;
  ParticleColumns particles_;
  std::optional<Generates> cross_section_;
};

}  // namespace
}  // namespace hepherd::pythia

HEPHERD_PROCESSOR(hepherd::pythia::Step)
