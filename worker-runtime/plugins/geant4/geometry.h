#pragma once

#include <G4LogicalVolume.hh>
#include <G4VPhysicalVolume.hh>
#include <map>
#include <set>
#include <string>

#include "hepherd/setup.h"

namespace hepherd::geant4 {

using Volumes = std::set<G4LogicalVolume*>;

/// The volumes of the GDML file that the parameter `geometry` names.
class Geometry {
 public:
  explicit Geometry(Setup& setup);

  G4VPhysicalVolume* world() const { return world_; }
  bool contains(const G4ThreeVector& point) const;

  /// The placed volumes by name, each with its mirror image.
  const std::map<std::string, Volumes>& named() const { return named_; }
  /// The placed volumes that have a `SensDet` auxiliary, by its value.
  const std::map<std::string, Volumes>& sensitive() const { return sensitive_; }
  /// The volumes that have a placement outside all of `avoided`.
  Volumes placed_outside(const Volumes& avoided) const;

 private:
  G4VPhysicalVolume* world_ = nullptr;
  std::map<std::string, Volumes> named_;
  std::map<std::string, Volumes> sensitive_;
};

}  // namespace hepherd::geant4
