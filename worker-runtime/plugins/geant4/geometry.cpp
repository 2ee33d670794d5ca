#include "geometry.h"

#include <G4GDMLParser.hh>
#include <G4ReflectionFactory.hh>
#include <G4VSolid.hh>
#include <filesystem>
#include <vector>

#include "gdml_files.h"
#include "messages.h"

namespace hepherd::geant4 {
namespace {

namespace fs = std::filesystem;

/// Geant4 looks for a geometry's modules in the working directory.
class WorkingDirectory {
 public:
  explicit WorkingDirectory(const fs::path& folder) { fs::current_path(folder); }
  ~WorkingDirectory() {
    std::error_code ignored;
    fs::current_path(before_, ignored);
  }

 private:
  fs::path before_ = fs::current_path();
};

}  // namespace

Geometry::Geometry(Setup& setup) {
  const std::string path = setup.file("geometry");
  check_gdml_files(setup, path);

  G4GDMLParser parser;
  try {
    const WorkingDirectory folder(fs::path(path).parent_path());
    parser.Read(path, /*Validate=*/false);  // validation would download the schema
    world_ = parser.GetWorldVolume();
  } catch (const Failure& failure) {
    const auto place = locate_in_gdml(setup, path, failure.what());
    setup.refuse_parameter("geometry", place.value_or(path) + ": " + failure.what());
  }
  if (world_ == nullptr) {
    setup.refuse_parameter("geometry", path +
                                           " has no world: it needs one <setup>, or one named "
                                           "Default among several.");
  }

  auto* const mirrors = G4ReflectionFactory::Instance();
  for (G4LogicalVolume* volume : placed_outside({})) {
    G4LogicalVolume* const original =
        mirrors->IsReflected(volume) ? mirrors->GetConstituentLV(volume) : volume;
    if (volume->GetSolid() == nullptr || volume->GetMaterial() == nullptr) {
      setup.refuse_parameter("geometry", path + ": the volume '" + original->GetName() +
                                             "' needs a <solidref> and a <materialref>.");
    }
    named_[original->GetName()].insert(volume);
    for (const auto& auxiliary : parser.GetVolumeAuxiliaryInformation(original)) {
      if (auxiliary.type == "SensDet") sensitive_[auxiliary.value].insert(volume);
    }
  }
}

bool Geometry::contains(const G4ThreeVector& point) const {
  return world_->GetLogicalVolume()->GetSolid()->Inside(point) != kOutside;
}

Volumes Geometry::placed_outside(const Volumes& avoided) const {
  Volumes found;
  for (std::vector pending{world_->GetLogicalVolume()}; !pending.empty();) {
    G4LogicalVolume* const volume = pending.back();
    pending.pop_back();
    if (avoided.contains(volume) || !found.insert(volume).second) continue;
    for (std::size_t index = 0; index < volume->GetNoDaughters(); ++index) {
      pending.push_back(volume->GetDaughter(index)->GetLogicalVolume());
    }
  }
  return found;
}

}  // namespace hepherd::geant4
