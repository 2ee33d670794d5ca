#pragma once

#include <CLHEP/Random/MixMaxRng.h>

#include <G4Event.hh>
#include <G4ThreeVector.hh>
#include <G4UserTrackingAction.hh>
#include <G4VPhysicalVolume.hh>

#include "hepherd/random.h"
#include "hepherd/setup.h"
#include "messages.h"

class G4RunManagerKernel;

namespace hepherd::geant4 {

/// Kinetic energy that an event's tracks still had when they ended.
struct Undeposited {
  /// At the edge of the world.
  double escaped = 0;
  /// Given up: loopers in a field, and neutrons past the physics list's time limit.
  double killed = 0;
};

/// Geant4 itself, driven one event at a time. A process has one, which is never destroyed, and
/// which only the thread that made it may call.
class Kernel {
 public:
  explicit Kernel(Setup& setup);

  /// After this, nuclei can be looked up.
  void set_world(G4VPhysicalVolume* world, const G4ThreeVector& field);
  /// Builds the physics tables and the geometry's voxels, which takes seconds.
  void start_run(Setup& setup);
  /// Throws `Failure` if Geant4 gives the event up; the next is not affected.
  Undeposited simulate(G4Event& event, Random& random);

 private:
  struct TrackEnds : G4UserTrackingAction {
    void PostUserTrackingAction(const G4Track* track) override;
    Undeposited sums;
  };

  void seed(Random& random);

  Messages messages_;
  CLHEP::MixMaxRng engine_;
  /// Geant4 lets it be made only after the physics list.
  TrackEnds* track_ends_ = nullptr;
  G4RunManagerKernel* kernel_ = nullptr;
};

}  // namespace hepherd::geant4
