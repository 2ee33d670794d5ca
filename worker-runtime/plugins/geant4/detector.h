#pragma once

#include <G4VSensitiveDetector.hh>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "geometry.h"
#include "hepherd/event.h"
#include "hepherd/setup.h"

namespace hepherd::geant4 {

/// Sums the energy left in some volumes: in all, and in each cell.
class Detector : public G4VSensitiveDetector {
 public:
  /// One of the numbers that tell cells apart: the copy number of the nearest of `volumes` around
  /// a deposit.
  struct Index {
    std::string name;
    Volumes volumes;
  };
  static constexpr std::size_t most_indexes = 6;

  Detector(Setup& setup, const std::string& name, const Volumes& volumes,
           std::vector<Index> indexes);

  void reset();
  void write(Event& event) const;

 private:
  using Cell = std::array<std::int32_t, most_indexes>;

  G4bool ProcessHits(G4Step* step, G4TouchableHistory* /*readout*/) override;

  std::vector<Index> indexes_;
  std::map<Cell, double> energies_;
  /// Most steps are in the cell of the step before.
  std::map<Cell, double>::iterator last_ = energies_.end();

  Writes<float> total_column_;
  Writes<float[]> energy_column_;
  std::vector<Writes<std::int32_t[]>> index_columns_;
};

/// Those of the parameter `detectors`, else those that the geometry marks.
std::vector<std::unique_ptr<Detector>> make_detectors(Setup& setup, const Geometry& geometry);

}  // namespace hepherd::geant4
