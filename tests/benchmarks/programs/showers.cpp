// Usage: showers GDML PARTICLE GEV EVENTS THREADS SEED
// An ordinary Geant4 application that scores the example calorimeter as its job does. With 0
// threads it is a serial loop. Its last lines are "seconds <wall> <CPU>" of the event loop, then
// for each event "event <GeV in scintillator> <GeV in lead> <tiles hit> <mean layer>".

#include <G4GDMLParser.hh>
#include <G4MTRunManager.hh>
#include <G4ParticleGun.hh>
#include <G4ParticleTable.hh>
#include <G4PhysListFactory.hh>
#include <G4SDManager.hh>
#include <G4SystemOfUnits.hh>
#include <G4VSensitiveDetector.hh>
#include <G4VUserActionInitialization.hh>
#include <G4VUserDetectorConstruction.hh>
#include <G4VUserPrimaryGeneratorAction.hh>
#include <Randomize.hh>
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <string>
#include <vector>

namespace {

constexpr int layers = 50;
constexpr int tiles_across = 8;
constexpr int tiles_in_layer = tiles_across * tiles_across;

struct Shower {
  double scintillator = 0;
  double lead = 0;
  int tiles = 0;
  double layer_moment = 0;
};

std::vector<Shower> showers;

Shower& current_shower() {
  return showers[G4RunManager::GetRunManager()->GetCurrentEvent()->GetEventID()];
}

class Tiles : public G4VSensitiveDetector {
 public:
  Tiles() : G4VSensitiveDetector("tiles") {}

  void Initialize(G4HCofThisEvent*) override { energies_.fill(0); }
  G4bool ProcessHits(G4Step* step, G4TouchableHistory*) override {
    const double energy = step->GetTotalEnergyDeposit();
    if (energy == 0) return false;
    const auto& place = *step->GetPreStepPoint()->GetTouchable();
    energies_[place.GetReplicaNumber(3) * tiles_in_layer +
              place.GetReplicaNumber(1) * tiles_across + place.GetReplicaNumber(0)] += energy;
    return true;
  }
  void EndOfEvent(G4HCofThisEvent*) override {
    Shower& shower = current_shower();
    for (int tile = 0; tile < layers * tiles_in_layer; ++tile) {
      shower.scintillator += energies_[tile];
      shower.tiles += energies_[tile] > 0;
      shower.layer_moment += energies_[tile] * (tile / tiles_in_layer);
    }
  }

 private:
  std::array<double, layers * tiles_in_layer> energies_{};
};

class Lead : public G4VSensitiveDetector {
 public:
  Lead() : G4VSensitiveDetector("lead") {}

  void Initialize(G4HCofThisEvent*) override { energy_ = 0; }
  G4bool ProcessHits(G4Step* step, G4TouchableHistory*) override {
    energy_ += step->GetTotalEnergyDeposit();
    return true;
  }
  void EndOfEvent(G4HCofThisEvent*) override { current_shower().lead = energy_; }

 private:
  double energy_ = 0;
};

class Calorimeter : public G4VUserDetectorConstruction {
 public:
  explicit Calorimeter(const char* gdml) { parser_.Read(gdml, false); }

  G4VPhysicalVolume* Construct() override { return parser_.GetWorldVolume(); }
  void ConstructSDandField() override {
    attach("Tile", new Tiles);
    attach("Absorber", new Lead);
  }

 private:
  void attach(const char* volume, G4VSensitiveDetector* detector) {
    G4SDManager::GetSDMpointer()->AddNewDetector(detector);
    SetSensitiveDetector(volume, detector);
  }

  G4GDMLParser parser_;
};

class Beam : public G4VUserPrimaryGeneratorAction {
 public:
  Beam(const std::string& particle, double energy) {
    gun_.SetParticleDefinition(G4ParticleTable::GetParticleTable()->FindParticle(particle));
    gun_.SetParticleEnergy(energy);
    gun_.SetParticlePosition({30 * mm, 30 * mm, -100 * mm});
    gun_.SetParticleMomentumDirection({0, 0, 1});
  }
  void GeneratePrimaries(G4Event* event) override { gun_.GeneratePrimaryVertex(event); }

 private:
  G4ParticleGun gun_;
};

class Actions : public G4VUserActionInitialization {
 public:
  Actions(const char* particle, double energy) : particle_(particle), energy_(energy) {}
  void Build() const override { SetUserAction(new Beam(particle_, energy_)); }

 private:
  std::string particle_;
  double energy_;
};

}  // namespace

int main(int count, char** arguments) {
  if (count != 7) return 2;
  const int events = std::stoi(arguments[4]);
  const int threads = std::stoi(arguments[5]);
  G4Random::setTheSeed(std::stol(arguments[6]));

  G4RunManager* manager = nullptr;
  if (threads == 0) {
    manager = new G4RunManager;
  } else {
    auto* const threaded = new G4MTRunManager;
    threaded->SetNumberOfThreads(threads);
    threaded->SetEventModulo(1);  // or one thread would idle through another's last batch
    manager = threaded;
  }
  manager->SetUserInitialization(new Calorimeter(arguments[1]));
  manager->SetUserInitialization(G4PhysListFactory(0).GetReferencePhysList("FTFP_BERT"));
  manager->SetUserInitialization(new Actions(arguments[2], std::stod(arguments[3]) * GeV));
  manager->Initialize();

  // A first short run builds the tables of every thread.
  showers.resize(std::max(1, 2 * threads));
  manager->BeamOn(static_cast<int>(showers.size()));

  showers.assign(events, {});
  const std::clock_t cpu_start = std::clock();
  const auto start = std::chrono::steady_clock::now();
  manager->BeamOn(events);
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  const double cpu_seconds = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  delete manager;

  std::printf("seconds %f %f\n", seconds.count(), cpu_seconds);
  for (const Shower& shower : showers) {
    const double mean_layer = shower.tiles > 0 ? shower.layer_moment / shower.scintillator : 0;
    std::printf("event %g %g %d %g\n", shower.scintillator / GeV, shower.lead / GeV, shower.tiles,
                mean_layer);
  }
}
