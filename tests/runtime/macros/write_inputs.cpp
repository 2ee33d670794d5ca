// Writes the input files that uproot cannot: it records no clusters, and aligns all baskets.

#include <TFile.h>
#include <TParameter.h>
#include <TRandom3.h>
#include <TSystem.h>
#include <TTree.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

// A small NanoAOD: 30 clusters of 1,000 events.
void write_sample(const std::string& path) {
  TFile file(path.c_str(), "RECREATE");
  TTree tree("Events", "Sample events");
  tree.SetAutoFlush(1000);
  Long64_t id = 0;
  float x = 0;
  double weight = 0;
  bool flag = false;
  unsigned jets = 0;
  int muons = 0;
  std::array<float, 8> jet_pt{}, jet_eta{}, jet_phi{}, muon_pt{};
  std::array<int, 8> muon_charge{};
  tree.Branch("id", &id, "id/L");
  tree.Branch("x", &x, "x/F")->SetTitle("uniform from 0 to 1");
  tree.Branch("weight", &weight, "weight/D");
  tree.Branch("flag", &flag, "flag/O");
  tree.Branch("nJet", &jets, "nJet/i");
  tree.Branch("Jet_pt", jet_pt.data(), "Jet_pt[nJet]/F")->SetTitle("transverse momentum");
  tree.Branch("Jet_eta", jet_eta.data(), "Jet_eta[nJet]/F");
  tree.Branch("Jet_phi", jet_phi.data(), "Jet_phi[nJet]/F");
  tree.Branch("nMuon", &muons, "nMuon/I");
  tree.Branch("Muon_pt", muon_pt.data(), "Muon_pt[nMuon]/F");
  tree.Branch("Muon_charge", muon_charge.data(), "Muon_charge[nMuon]/I");
  TRandom3 random(1);
  for (; id < 30000; ++id) {
    x = random.Uniform();
    weight = random.Gaus(1, 1);
    flag = random.Integer(2) == 1;
    jets = random.Integer(7);
    muons = random.Integer(3);
    for (std::size_t i = 0; i < jet_pt.size(); ++i) {
      jet_pt[i] = 15 + random.Exp(30);
      jet_eta[i] = random.Uniform(-2.5, 2.5);
      jet_phi[i] = random.Uniform(-3.14, 3.14);
      muon_pt[i] = 3 + random.Exp(20);
      muon_charge[i] = random.Integer(2) == 1 ? 1 : -1;
    }
    tree.Fill();
  }
  file.Write();
}

// Each leaf type in each shape, holding random bits (so NaNs too), with baskets of a different
// size in every branch. Unless `flush`, each branch's last basket stays in the tree's header.
void write_types(const std::string& path, const std::string& codes, int cluster, bool flush) {
  TFile file(path.c_str(), "RECREATE");
  TTree tree("Events", "");
  tree.SetAutoFlush(cluster);
  int id = 0;
  int count = 0;
  tree.Branch("id", &id, "id/I");
  tree.Branch("n", &count, "n/I");
  std::array<std::uint8_t, 128> bits{};
  std::array<bool, 16> truths{};
  const std::array<std::array<std::string, 2>, 5> shapes{{{"scalar", ""},
                                                          {"fixed", "[3]"},
                                                          {"matrix", "[2][3]"},
                                                          {"counted", "[n]"},
                                                          {"rows", "[n][2]"}}};
  for (const char code : codes) {
    void* buffer = code == 'O' ? static_cast<void*>(truths.data()) : bits.data();
    for (const auto& [shape, dimensions] : shapes) {
      const std::string name = shape + '_' + code;
      tree.Branch(name.c_str(), buffer, (name + dimensions + '/' + code).c_str());
    }
  }
  TRandom3 random(2);
  for (; id < 3000; ++id) {
    if (id == cluster) {  // ROOT has just chosen sizes of its own
      int size_bytes = 700;
      for (auto* branch : TRangeDynCast<TBranch>(tree.GetListOfBranches())) {
        branch->SetBasketSize(size_bytes += 61);
      }
    }
    count = random.Integer(5);
    for (auto& byte : bits) {
      byte = random.Integer(256);
    }
    for (bool& truth : truths) {
      truth = random.Integer(2) == 1;
    }
    tree.Fill();
  }
  if (flush) {
    file.Write();
  } else {
    file.WriteTObject(&tree);
  }
}

// What a killed writer leaves. If it had `saved`, ROOT reads the first half without a word.
void write_unclosed(const std::string& path, bool saved) {
  const std::string open_path = path + ".open";
  TFile file(open_path.c_str(), "RECREATE");
  TTree tree("Events", "");
  tree.SetAutoFlush(1000);
  tree.SetAutoSave(0);
  Long64_t id = 0;
  tree.Branch("id", &id, "id/L");
  for (; id < 10000; ++id) {
    if (saved && id == 5000) tree.AutoSave("SaveSelf");
    tree.Fill();
  }
  file.Flush();
  gSystem->CopyFile(open_path.c_str(), path.c_str());
}

// Side objects that uproot cannot write: a parameter, and a tree of strings in two cycles.
void write_annotated(const std::string& path) {
  TFile file(path.c_str(), "RECREATE");
  TTree events("Events", "");
  Long64_t id = 0;
  events.Branch("id", &id, "id/L");
  events.Fill();
  events.Write();
  TTree notes("Notes", "");
  std::vector<std::string> words;
  notes.Branch("words", &words);
  for (const char* word : {"first", "second"}) {
    words.emplace_back(word);
    notes.Fill();
    notes.Write();
  }
  TParameter<Long64_t>("generated", 21).Write();
}

void write_inputs(const std::string& folder) {
  const std::string codes = "OBbSsIiLlGgFD";
  write_sample(folder + "/sample.root");
  write_types(folder + "/clustered.root", codes, 400, true);
  write_types(folder + "/unclustered.root", codes, 0, true);
  write_types(folder + "/unflushed.root", codes, 0, false);
  write_unclosed(folder + "/unclosed.root", false);
  write_unclosed(folder + "/autosaved.root", true);
  write_annotated(folder + "/annotated.root");
}
