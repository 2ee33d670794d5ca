// A plain loop over a gzipped LHE or HepMC 3 file with HepMC3's readers, which fills a tree.
// LHE goes through LHEF::Reader, as ReaderLHEF would also build a graph that nothing needs.
// Usage: hepmc3_loop lhe|hepmc INPUT OUTPUT ZSTD_LEVEL

#define HEPMC3_USE_COMPRESSION 1
#define HEPMC3_Z_SUPPORT 1

#include <HepMC3/GenEvent.h>
#include <HepMC3/GenParticle.h>
#include <HepMC3/LHEF.h>
#include <HepMC3/ReaderAscii.h>
#include <HepMC3/ReaderGZ.h>
#include <TFile.h>
#include <TTree.h>

#include <array>
#include <iostream>
#include <string>

namespace {

constexpr int most_particles = 10'000;

struct Row {
  double weight = 0;
  int particles = 0;
  std::array<int, most_particles> pdg_id{}, status{};
  std::array<std::array<double, most_particles>, 5> momentum{};
} row;

void fill_from_lhe(const std::string& path, TTree& tree) {
  HepMC3::ifstream text(path);
  LHEF::Reader reader(text);
  while (reader.readEvent()) {
    const LHEF::HEPEUP& event = reader.hepeup;
    row.weight = event.XWGTUP;
    row.particles = event.NUP;
    for (int at = 0; at < event.NUP; ++at) {
      row.pdg_id.at(at) = static_cast<int>(event.IDUP[at]);
      row.status[at] = event.ISTUP[at];
      for (int part = 0; part < 5; ++part) row.momentum[part][at] = event.PUP[at][part];
    }
    tree.Fill();
  }
}

void fill_from_hepmc(const std::string& path, TTree& tree) {
  HepMC3::ReaderGZ<HepMC3::ReaderAscii> reader(path);
  HepMC3::GenEvent event;
  while (reader.read_event(event) && !reader.failed()) {
    row.weight = event.weight();
    row.particles = 0;
    for (const auto& particle : event.particles()) {
      const int at = row.particles++;
      const HepMC3::FourVector& p = particle->momentum();
      row.pdg_id.at(at) = particle->pid();
      row.status[at] = particle->status();
      const std::array parts{p.px(), p.py(), p.pz(), p.e(), particle->generated_mass()};
      for (int part = 0; part < 5; ++part) row.momentum[part][at] = parts[part];
    }
    tree.Fill();
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) {
    std::cerr << "usage: hepmc3_loop lhe|hepmc INPUT OUTPUT ZSTD_LEVEL\n";
    return 2;
  }
  TFile file(
      argv[3], "RECREATE", "",
      ROOT::CompressionSettings(ROOT::RCompressionSetting::EAlgorithm::kZSTD, std::stoi(argv[4])));
  TTree tree("Events", "");
  tree.Branch("weight", &row.weight, "weight/D");
  tree.Branch("nParticle", &row.particles, "nParticle/I");
  tree.Branch("Particle_pdgId", row.pdg_id.data(), "Particle_pdgId[nParticle]/I");
  tree.Branch("Particle_status", row.status.data(), "Particle_status[nParticle]/I");
  int part = 0;
  for (const std::string quantity : {"px", "py", "pz", "e", "mass"}) {
    const std::string name = "Particle_" + quantity;
    tree.Branch(name.c_str(), row.momentum[part++].data(), (name + "[nParticle]/D").c_str());
  }
  (std::string(argv[1]) == "lhe" ? fill_from_lhe : fill_from_hepmc)(argv[2], tree);
  tree.Write();
  return 0;
}
