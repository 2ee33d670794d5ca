#include "detector.h"

#include <G4Step.hh>
#include <G4SystemOfUnits.hh>
#include <algorithm>
#include <cctype>
#include <utility>

namespace hepherd::geant4 {
namespace {

std::string some_names(const Geometry& geometry) {
  constexpr std::size_t most_characters = 600;
  std::string names;
  for (const auto& [name, volumes] : geometry.named()) {
    if (names.size() > most_characters) return names + " and more";
    names.append(names.empty() ? "" : ", ").append(name);
  }
  return names;
}

Volumes volumes_named(Setup& setup, const Geometry& geometry, const std::string& parameter,
                      const std::string& name) {
  if (!geometry.named().contains(name)) {
    setup.refuse_parameter(parameter, "the geometry places no volume '" + name + "'. It has " +
                                          some_names(geometry) + ".");
  }
  return geometry.named().at(name);
}

Volumes read_volumes(Setup& setup, const Geometry& geometry, const std::string& parameter,
                     const Parameter& value) {
  auto names = value.as<std::vector<std::string>>();
  if (const auto one = value.as<std::string>()) names = std::vector{*one};
  if (!names || names->empty()) {
    setup.refuse_parameter(parameter, "expected the name of a volume, or a list of them.");
  }
  Volumes volumes;
  for (const std::string& name : *names) {
    volumes.merge(volumes_named(setup, geometry, parameter, name));
  }
  return volumes;
}

std::vector<Detector::Index> read_cells(Setup& setup, const Geometry& geometry,
                                        const std::string& parameter, const Parameter& cells,
                                        const Volumes& sensitive) {
  if (cells.kind != Parameter::Kind::mapping || cells.keys.size() > Detector::most_indexes) {
    setup.refuse_parameter(parameter, "expected up to " + std::to_string(Detector::most_indexes) +
                                          " names, each with a volume, as in {layer: Layer}.");
  }
  std::vector<Detector::Index> indexes;
  for (std::size_t item = 0; item < cells.keys.size(); ++item) {
    const std::string where = parameter + "." + cells.keys[item];
    Volumes around = read_volumes(setup, geometry, where, cells.items[item]);
    for (G4LogicalVolume* outside : geometry.placed_outside(around)) {
      if (!sensitive.contains(outside)) continue;
      setup.refuse_parameter(where, "'" + outside->GetName() +
                                        "' is placed outside this volume, which can therefore "
                                        "not number its cells.");
    }
    indexes.push_back({cells.keys[item], std::move(around)});
  }
  return indexes;
}

std::unique_ptr<Detector> read_detector(Setup& setup, const Geometry& geometry,
                                        const std::string& name, const Parameter& settings) {
  const std::string parameter = "detectors." + name;
  if (settings.kind != Parameter::Kind::mapping && settings.kind != Parameter::Kind::nothing) {
    setup.refuse_parameter(parameter, "expected a mapping, which may have `volumes` and `cells`.");
  }
  const Parameter* listed = nullptr;
  const Parameter* cells = nullptr;
  for (std::size_t item = 0; item < settings.keys.size(); ++item) {
    const std::string& key = settings.keys[item];
    if (key != "volumes" && key != "cells") {
      setup.refuse_parameter(parameter, "expected `volumes` or `cells`, not `" + key + "`.");
    }
    (key == "volumes" ? listed : cells) = &settings.items[item];
  }

  Volumes volumes;
  if (listed != nullptr) {
    volumes = read_volumes(setup, geometry, parameter + ".volumes", *listed);
  } else if (geometry.sensitive().contains(name)) {
    volumes = geometry.sensitive().at(name);
  } else {
    volumes = volumes_named(setup, geometry, parameter, name);
  }
  auto indexes = cells != nullptr
                     ? read_cells(setup, geometry, parameter + ".cells", *cells, volumes)
                     : std::vector<Detector::Index>{{"copy", volumes}};
  return std::make_unique<Detector>(setup, name, volumes, std::move(indexes));
}

/// A geometry's names may hold characters that an expression could not spell.
std::string as_identifier(std::string name) {
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name.erase(0, name.find_first_not_of('_'));
}

}  // namespace

Detector::Detector(Setup& setup, const std::string& name, const Volumes& volumes,
                   std::vector<Index> indexes)
    : G4VSensitiveDetector(name), indexes_(std::move(indexes)) {
  for (G4LogicalVolume* volume : volumes) {
    if (const auto* other = volume->GetSensitiveDetector()) {
      setup.refuse_parameter("detectors", "the volume '" + volume->GetName() + "' is in both " +
                                              other->GetName() + " and " + name +
                                              ". It can be in one detector only.");
    }
    volume->SetSensitiveDetector(this);
  }
  const std::string prefix = as_identifier(name);
  total_column_ = setup.writes<float>(prefix + "_energy");
  if (indexes_.empty()) return;
  const std::string counter = "n" + prefix + "Hit";
  energy_column_ = setup.writes<float[]>(prefix + "Hit_energy", counter);
  for (const Index& index : indexes_) {
    index_columns_.push_back(setup.writes<std::int32_t[]>(prefix + "Hit_" + index.name, counter));
  }
}

void Detector::reset() {
  energies_.clear();
  last_ = energies_.end();
}

G4bool Detector::ProcessHits(G4Step* step, G4TouchableHistory* /*readout*/) {
  const double energy = step->GetTotalEnergyDeposit();
  if (energy == 0) return false;
  const G4VTouchable& place = *step->GetPreStepPoint()->GetTouchable();
  Cell cell{};
  for (std::size_t index = 0; index < indexes_.size(); ++index) {
    int depth = 0;
    while (!indexes_[index].volumes.contains(place.GetVolume(depth)->GetLogicalVolume())) ++depth;
    cell[index] = place.GetReplicaNumber(depth);
  }
  if (last_ == energies_.end() || last_->first != cell) last_ = energies_.try_emplace(cell).first;
  last_->second += energy;
  return true;
}

void Detector::write(Event& event) const {
  double total = 0;
  for (const auto& [cell, energy] : energies_) {
    total += energy;
    if (indexes_.empty()) continue;
    event.append(energy_column_, energy / GeV);
    for (std::size_t index = 0; index < indexes_.size(); ++index) {
      event.append(index_columns_[index], cell[index]);
    }
  }
  event.set(total_column_, total / GeV);
}

std::vector<std::unique_ptr<Detector>> make_detectors(Setup& setup, const Geometry& geometry) {
  std::vector<std::unique_ptr<Detector>> detectors;
  if (const Parameter* listed = setup.find_parameter("detectors")) {
    for (std::size_t item = 0; item < listed->keys.size(); ++item) {
      detectors.push_back(read_detector(setup, geometry, listed->keys[item], listed->items[item]));
    }
    if (detectors.empty()) {
      setup.refuse_parameter("detectors", "expected a mapping, as in {Ecal: {volumes: Crystal}}.");
    }
    return detectors;
  }
  for (const auto& [name, volumes] : geometry.sensitive()) {
    detectors.push_back(read_detector(setup, geometry, name, {}));
  }
  if (detectors.empty()) {
    setup.refuse_parameter("geometry",
                           "no placed volume has an <auxiliary auxtype=\"SensDet\">. Add one, or "
                           "name the volumes to record in the parameter `detectors`.");
  }
  return detectors;
}

}  // namespace hepherd::geant4
