#include "primaries.h"

#include <G4IonTable.hh>
#include <G4ParticleTable.hh>
#include <G4PhysicalConstants.hh>
#include <G4SystemOfUnits.hh>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <vector>

namespace hepherd::geant4 {
namespace {

/// Geant4 would drop quarks, gluons and strings without a word.
const G4ParticleDefinition* if_trackable(const G4ParticleDefinition* kind) {
  return kind != nullptr && (!kind->IsShortLived() || kind->GetDecayTable() != nullptr) ? kind
                                                                                        : nullptr;
}

const G4ParticleDefinition* find_particle(std::int32_t pdg_id) {
  constexpr std::int32_t first_nucleus = 1'000'000'000;
  const G4ParticleDefinition* kind = G4ParticleTable::GetParticleTable()->FindParticle(pdg_id);
  if (kind == nullptr && pdg_id > first_nucleus) kind = G4IonTable::GetIonTable()->GetIon(pdg_id);
  return if_trackable(kind);
}

void add_vertex(G4Event& simulated, const G4ThreeVector& position, double time,
                const G4PrimaryParticle& particle) {
  auto* const vertex = new G4PrimaryVertex(position, time);
  vertex->SetPrimary(new G4PrimaryParticle(particle));
  simulated.AddPrimaryVertex(vertex);
}

class Gun : public Primaries {
 public:
  Gun(Setup& setup, const Geometry& geometry)
      : position_(vector_parameter(setup, "gun.position", {}) * mm) {
    const auto name = setup.parameter<std::string>("gun.particle");
    const auto pdg_id = setup.find_parameter("gun.particle")->as<std::int32_t>();
    const auto* kind = pdg_id
                           ? find_particle(*pdg_id)
                           : if_trackable(G4ParticleTable::GetParticleTable()->FindParticle(name));
    if (kind == nullptr) {
      setup.refuse_parameter("gun.particle",
                             "Geant4 cannot track '" + name +
                                 "'. Give a PDG number, or a name such as e-, gamma, mu+, pi-, "
                                 "kaon0L, proton, neutron or alpha.");
    }
    const auto energy = setup.parameter<double>("gun.energy") * GeV;
    if (!(energy > 0 && energy <= 100 * TeV)) {
      setup.refuse_parameter("gun.energy", "expected GeV, above 0 and up to 100000.");
    }
    const G4ThreeVector direction = vector_parameter(setup, "gun.direction", {0, 0, 1});
    if (direction.mag2() == 0) setup.refuse_parameter("gun.direction", "it has no length.");
    if (!geometry.contains(position_)) {
      setup.refuse_parameter("gun.position", "it is outside the world volume. The unit is mm.");
    }
    particle_.SetParticleDefinition(kind);
    particle_.SetKineticEnergy(energy);
    particle_.SetMomentumDirection(direction.unit());
  }

  double add(const Event& /*event*/, G4Event& simulated) const override {
    add_vertex(simulated, position_, 0, particle_);
    return 0;
  }

 private:
  G4ThreeVector position_;
  G4PrimaryParticle particle_;
};

class FinalParticles : public Primaries {
 public:
  FinalParticles(Setup& setup, const Geometry& geometry)
      : geometry_(geometry),
        ignored_(setup.parameter<std::vector<std::int32_t>>("ignore_pdg_ids", {})) {
    const std::vector<ColumnInfo> columns = setup.columns();
    const auto has = [&](const std::string& name) {
      return std::ranges::find(columns, name, &ColumnInfo::name) != columns.end();
    };
    if (!has("Particle_pdgId")) {
      throw std::runtime_error(
          "there is nothing to simulate. Give the parameter `gun`, as in {particle: e-, energy: "
          "10}, or events with the columns Particle_pdgId, _status, _px, _py and _pz.");
    }
    pdg_id_ = setup.reads<std::int32_t[]>("Particle_pdgId");
    status_ = setup.reads<std::int32_t[]>("Particle_status");
    for (std::size_t index = 0; index < real_names.size(); ++index) {
      const std::string name = std::string("Particle_") + real_names[index];
      if (name.starts_with("Particle_p") || has(name)) reals_[index] = setup.reads<double[]>(name);
    }
  }

  double add(const Event& event, G4Event& simulated) const override {
    const auto status = event[status_];
    double outside = 0;
    for (std::size_t index = 0; index < status.size(); ++index) {
      const std::int32_t pdg_id = event[pdg_id_][index];
      if (status[index] != 1 || std::ranges::find(ignored_, pdg_id) != ignored_.end()) continue;
      const G4ParticleDefinition* kind = find_particle(pdg_id);
      if (kind == nullptr) {
        throw std::runtime_error("Geant4 cannot track particle " + std::to_string(index) +
                                 ", whose pdgId is " + std::to_string(pdg_id) +
                                 ". Let the generator decay it, or list it in `ignore_pdg_ids`.");
      }
      const auto [px, py, pz, x, y, z, time] = reals_of(event, index);
      const G4PrimaryParticle particle(kind, px * GeV, py * GeV, pz * GeV);
      if (const G4ThreeVector position(x * mm, y * mm, z * mm); geometry_.contains(position)) {
        add_vertex(simulated, position, time * mm / c_light, particle);
      } else {
        outside += particle.GetKineticEnergy();
      }
    }
    return outside;
  }

 private:
  static constexpr std::array real_names{"px", "py", "pz", "vx", "vy", "vz", "vt"};
  using Reals = std::array<double, real_names.size()>;

  Reals reals_of(const Event& event, std::size_t particle) const {
    Reals values{};
    for (std::size_t index = 0; index < values.size(); ++index) {
      if (const auto& column = reals_[index]) values[index] = event[*column][particle];
      if (!std::isfinite(values[index])) {
        throw std::runtime_error(std::string("Particle_") + real_names[index] + "[" +
                                 std::to_string(particle) + "] is not a finite number.");
      }
    }
    return values;
  }

  const Geometry& geometry_;
  std::vector<std::int32_t> ignored_;
  Reads<std::int32_t[]> pdg_id_;
  Reads<std::int32_t[]> status_;
  std::array<std::optional<Reads<double[]>>, real_names.size()> reals_;
};

}  // namespace

std::unique_ptr<Primaries> make_primaries(Setup& setup, const Geometry& geometry) {
  if (setup.has_parameter("gun")) return std::make_unique<Gun>(setup, geometry);
  return std::make_unique<FinalParticles>(setup, geometry);
}

G4ThreeVector vector_parameter(Setup& setup, const std::string& name,
                               const G4ThreeVector& otherwise) {
  const auto values =
      setup.parameter<std::vector<double>>(name, {otherwise.x(), otherwise.y(), otherwise.z()});
  if (values.size() != 3) setup.refuse_parameter(name, "expected three numbers: [x, y, z].");
  return {values[0], values[1], values[2]};
}

}  // namespace hepherd::geant4
