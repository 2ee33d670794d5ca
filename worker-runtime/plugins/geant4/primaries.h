#pragma once

#include <G4Event.hh>
#include <G4ThreeVector.hh>
#include <memory>
#include <string>

#include "geometry.h"
#include "hepherd/event.h"
#include "hepherd/setup.h"

namespace hepherd::geant4 {

/// The particles that an event starts with.
class Primaries {
 public:
  virtual ~Primaries() = default;

  /// Returns the kinetic energy of those left out for starting beyond the world.
  virtual double add(const Event& event, G4Event& simulated) const = 0;
};

/// The parameter `gun`, else the event's final particles. The kernel must have its world.
std::unique_ptr<Primaries> make_primaries(Setup& setup, const Geometry& geometry);

/// A parameter of three numbers.
G4ThreeVector vector_parameter(Setup& setup, const std::string& name,
                               const G4ThreeVector& otherwise);

}  // namespace hepherd::geant4
