// Writes trees with every kind of branch. The dictionary of `experiment.h` must be loaded.

#include <TClonesArray.h>
#include <TFile.h>
#include <TH1F.h>
#include <TLorentzVector.h>
#include <TNamed.h>
#include <TNtuple.h>
#include <TNtupleD.h>
#include <TRandom3.h>
#include <TTree.h>

#include <ROOT/RVec.hxx>
#include <array>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "experiment.h"

TRandom3 dice;

int few() { return static_cast<int>(dice.Integer(5)); }
void roll(int& value) { value = static_cast<int>(dice.Integer(1000)) - 500; }
void roll(float& value) { value = static_cast<float>(dice.Uniform(0, 100)); }
void roll(double& value) { value = dice.Uniform(0, 100); }
// From 255 letters on, a length is stored in another form.
void roll(std::string& text) {
  text.assign(dice.Integer(30) == 0 ? 254 + few() : few(), 'a' + few());
}
void roll(Hit& hit);
template <class T>
void roll(std::vector<T>& values);

template <class T>
T rolled() {
  T value{};
  roll(value);
  return value;
}

template <class T>
void roll(std::vector<T>& values) {
  values.resize(few());
  for (T& value : values) roll(value);
}

void roll(Hit& hit) {
  roll(hit.x);
  roll(hit.energy);
  roll(hit.time);
  for (int& cell : hit.cells) roll(cell);
  roll(hit.samples);
  roll(hit.tag);
}

void roll_track(Track& track) {
  roll(track.pt);
  track.direction.SetXYZ(dice.Gaus(), dice.Gaus(), dice.Gaus());
  track.label = rolled<std::string>();
}

void roll_record(Record& record) {
  static Track track;
  static std::array<short, 5> counts;
  roll(record.run);
  for (auto& row : record.matrix) std::for_each(row, row + 3, [](double& value) { roll(value); });
  roll(record.best);
  roll(record.hits);
  record.gains = {{few(), rolled<float>()}, {few(), rolled<float>()}};
  for (short& count : counts) count = static_cast<short>(rolled<int>());
  record.length = few();
  record.counts = counts.data();
  roll(record.name);
  roll_track(track);
  record.first = few() > 0 ? &track : nullptr;
  record.again = few() > 1 ? &track : nullptr;
}

class Writer {
 public:
  explicit Writer(TTree& tree) : tree_(tree) {}

  template <class T, class Roll>
  void object(const char* name, int split, Roll change, T* made = new T) {
    tree_.Branch(name, made, basket_bytes(), split);
    changes_.emplace_back([made, change] { change(*made); });
  }

  template <class T>
  void container(const char* name, int split = 0) {
    object<T>(name, split, [](T& value) { roll(value); });
  }

  template <class T, class Roll>
  void leaves(const char* name, const char* list, Roll change) {
    auto* made = new T{};
    tree_.Branch(name, static_cast<void*>(made), list, basket_bytes())->SetTitle(list);
    changes_.emplace_back([made, change] { change(*made); });
  }

  template <class T>
  void numbers(const char* name, const char* list) {
    leaves<std::array<T, 24>>(name, list, [](auto& values) {
      for (T& value : values) roll(value);
    });
  }

  // As ROOT 3 and its heirs wrote objects.
  void old_object(const char* name) {
    auto** made = new TLorentzVector*(new TLorentzVector);
    tree_.BranchOld(name, "TLorentzVector", made, basket_bytes(), 0);
    changes_.emplace_back([made] { (*made)->SetXYZT(dice.Gaus(), 1, 2, dice.Gaus()); });
  }

  void fill() {
    for (const auto& change : changes_) change();
    tree_.Fill();
  }

 private:
  static int basket_bytes() { return 600 << dice.Integer(7); }

  TTree& tree_;
  std::vector<std::function<void()>> changes_;
};

void roll_tracks(TClonesArray& tracks) {
  tracks.Clear();
  for (int i = 0, count = few(); i < count; ++i)
    roll_track(*static_cast<Track*>(tracks.ConstructedAt(i)));
}

void roll_shared(TObjArray& all) {
  static std::array<TNamed, 2> names;
  static Track track;
  all.Clear();
  for (TNamed& each : names) each.SetName(rolled<std::string>().c_str());
  roll_track(track);
  for (int left = few() + few(); left > 0; --left) {
    all.Add(few() == 0 ? static_cast<TObject*>(&track) : &names.at(dice.Integer(2)));
  }
}

struct Listed {
  double mass;
  float position[3];
  int count;
  float values[4];
};

void roll_listed(Listed& listed) {
  roll(listed.mass);
  for (float& value : listed.position) roll(value);
  listed.count = few();
  for (float& value : listed.values) roll(value);
}

// clang-format off
const std::vector<std::function<void(Writer&)>> kinds{
  [](Writer& w) { w.leaves<std::array<char, 300>>("c_text", "c_text/C", [](auto& text) { std::strcpy(text.data(), ("c" + rolled<std::string>()).c_str()); }); },
  [](Writer& w) { w.container<std::string>("text"); },
  [](Writer& w) { w.object<TString>("root_text", 0, [](TString& text) { text = rolled<std::string>(); }); },
  [](Writer& w) { w.container<std::vector<float>>("floats"); },
  [](Writer& w) { w.container<std::vector<int>>("ints"); },
  [](Writer& w) { w.object<std::vector<bool>>("flags", 0, [](auto& flags) { flags.assign(few(), few() > 1); }); },
  [](Writer& w) { w.object<ROOT::RVecD>("rvec", 0, [](auto& values) { values = ROOT::RVecD(few(), dice.Gaus()); }); },
  [](Writer& w) { w.container<std::vector<std::string>>("texts"); },
  [](Writer& w) { w.container<std::vector<std::vector<float>>>("nested"); },
  [](Writer& w) { w.container<std::vector<std::vector<std::string>>>("nested_texts"); },
  [](Writer& w) { w.object<std::set<int>>("set", 0, [](auto& set) { set = {few(), few(), few()}; }); },
  [](Writer& w) { w.object<std::map<std::string, int>>("map", 99, [](auto& map) { map = {{rolled<std::string>(), few()}, {"k", few()}}; }); },
  [](Writer& w) { w.object<std::map<int, std::vector<float>>>("whole_map", 0, [](auto& map) { map = {{few(), rolled<std::vector<float>>()}}; }); },
  [](Writer& w) { w.leaves<Listed>("list", "mass/D:position[3]/F", roll_listed); },
  [](Writer& w) { w.leaves<Listed>("counted_list", "m/D:p[3]/F:count/I:values[count]/F", roll_listed); },
  [](Writer& w) { w.numbers<float>("half", "half/f"); },
  [](Writer& w) { w.numbers<float>("halves", "halves[n]/f[0,100,10]"); },
  [](Writer& w) { w.numbers<double>("packed", "packed[2]/d[0,0,8]"); },
  [](Writer& w) { w.numbers<double>("narrow", "narrow[n]/d"); },
  [](Writer& w) { w.numbers<int>("cube", "cube[n][2][3]/I"); },
  [](Writer& w) { w.numbers<float>("p (GeV)", "p/F"); },
  [](Writer& w) { w.numbers<float>("e+e-", "ee[n]/F"); },
  [](Writer& w) { w.numbers<int>("el.charge", "charge/I"); },
  [](Writer& w) { w.numbers<int>("twin", "twin/I"); w.numbers<double>("twin", "twin/D"); },
  [](Writer& w) { w.object<Record>("split.", 99, roll_record); },
  [](Writer& w) { w.object<Record>("shallow", 1, roll_record); },
  [](Writer& w) { w.object<Record>("unsplit", 0, roll_record); },
  [](Writer& w) { w.container<std::vector<Hit>>("Hit", 99); },
  [](Writer& w) { w.container<std::vector<Hit>>("whole_hits"); },
  [](Writer& w) { w.object("Track", 99, roll_tracks, new TClonesArray("Track")); },
  [](Writer& w) { w.object("whole_tracks", 0, roll_tracks, new TClonesArray("Track")); },
  [](Writer& w) { w.object<TObjArray>("shared", 0, roll_shared); },
  [](Writer& w) { w.object("histogram", 0, [](TH1F& each) { each.Fill(few()); }, new TH1F("h", "", 4, 0, 4)); },
  [](Writer& w) { w.old_object("old"); },
};
// clang-format on

// With seed 0, every kind. Unless it is flushed, the last baskets stay in the tree's header.
void write_random(const std::string& path, unsigned seed) {
  dice.SetSeed(seed + 1);
  TFile file(path.c_str(), "RECREATE", "", std::array{0, 101, 207, 404, 505}.at((seed + 1) % 5));
  TTree tree("Events", "Random branches");
  tree.SetAutoFlush(seed % 3 == 1 ? 0 : 7 + dice.Integer(150));
  Writer writer(tree);
  writer.leaves<int>("id", "id/I", [&](int& id) { id = static_cast<int>(tree.GetEntries()); });
  writer.leaves<int>("n", "n/I", [](int& count) { count = few(); });
  auto order = kinds;
  for (auto i = order.size(); seed != 0 && i > 1; --i)
    std::swap(order[i - 1], order[dice.Integer(i)]);
  for (const auto& add : order) {
    if (seed == 0 || dice.Integer(2) == 0) add(writer);
  }
  for (int left = seed == 0 ? 300 : 1 + dice.Integer(400); left > 0; --left) writer.fill();
  if (seed % 4 == 3) {
    file.WriteTObject(&tree);
  } else {
    tree.Write();
  }
}

void write_others(const std::string& path) {
  TFile file(path.c_str(), "RECREATE");
  TNtuple floats("floats", "A TNtuple", "x:y:z");
  TNtupleD doubles("doubles", "A TNtupleD", "x:y");
  TTree ragged("ragged", "");
  int id = 0;
  Track track;
  ragged.Branch("id", &id);
  TTree listed("listed", "");
  std::array<int, 2> header{7, 2};
  listed.Branch("header", header.data(), "run/I:n/I");
  listed.Branch("x", header.data(), "x[n]/I");
  listed.Fill();
  TTree partial("partial", "");
  Record record;
  roll_record(record);
  partial.Branch("record", &record);
  for (const char* off : {"hits*", "name"}) partial.SetBranchStatus(off, false);
  for (; id < 50; ++id) {
    floats.Fill(static_cast<float>(id), rolled<float>(), rolled<float>());
    doubles.Fill(id, dice.Gaus());
    if (id == 30) ragged.Branch("late", &id);
    ragged.Fill();
    record.run = id;
    partial.Fill();
    if (id == 20) floats.Write();  // an earlier cycle
  }
  track.pt = 42;
  track.Write("track");
  TList list;
  list.Add(&track);
  list.Write("list", TObject::kSingleKey);
  file.Write();
}

void write_objects(const std::string& folder) {
  constexpr unsigned seeds = 5;
  TH1::AddDirectory(false);
  for (unsigned seed = 0; seed < seeds; ++seed) {
    write_random(folder + "/random-" + std::to_string(seed) + ".root", seed);
  }
  write_others(folder + "/others.root");
}
