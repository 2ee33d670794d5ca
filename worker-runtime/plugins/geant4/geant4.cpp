// The built-in `geant4`: tracks each event's particles through a geometry, and writes the deposits.

#include <G4Event.hh>
#include <G4SystemOfUnits.hh>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include "detector.h"
#include "geometry.h"
#include "hepherd/processor.h"
#include "kernel.h"
#include "primaries.h"

namespace hepherd::geant4 {
namespace {

Kernel& claim_kernel(Setup& setup) {
  static bool claimed = false;
  if (std::exchange(claimed, true)) {
    throw std::runtime_error(
        "a job can have only one geant4 step, as Geant4 holds one geometry and one physics list "
        "in a process. Put all detectors in one geometry, or run two jobs.");
  }
  setup.threading(Threading::never,
                  "Geant4's threads need its own event loop. Workers share its geometry and "
                  "physics tables just as well");
  // Never destroyed: Geant4 keeps pointers into it, even after a refusal.
  static auto* const kernel = new Kernel(setup);
  return *kernel;
}

class Simulation : public Processor {
 public:
  explicit Simulation(Setup& setup)
      : kernel_(claim_kernel(setup)),
        geometry_(setup),
        detectors_(make_detectors(setup, geometry_)),
        escaped_(setup.writes<float>("escaped_energy")),
        killed_(setup.writes<float>("killed_energy")),
        random_(setup.draws()) {
    setup.keeps_all();
    kernel_.set_world(geometry_.world(), vector_parameter(setup, "magnetic_field", {}) * tesla);
    primaries_ = make_primaries(setup, geometry_);
    kernel_.start_run(setup);
  }

  bool process(Event& event) const override {
    G4Event simulated;
    const double outside = primaries_->add(event, simulated);
    for (const auto& detector : detectors_) detector->reset();
    const Undeposited undeposited = kernel_.simulate(simulated, event[random_]);
    for (const auto& detector : detectors_) detector->write(event);
    event.set(escaped_, (outside + undeposited.escaped) / GeV);
    event.set(killed_, undeposited.killed / GeV);
    return true;
  }

 private:
  Kernel& kernel_;
  Geometry geometry_;
  std::vector<std::unique_ptr<Detector>> detectors_;
  std::unique_ptr<Primaries> primaries_;
  Writes<float> escaped_;
  Writes<float> killed_;
  Draws random_;
};

}  // namespace
}  // namespace hepherd::geant4

HEPHERD_PROCESSOR(hepherd::geant4::Simulation)
