// Reads a skim of the sample in the ways that ROOT's users do, and prints the findings as JSON.

#include <TFile.h>
#include <TLeaf.h>
#include <TTree.h>

#include <ROOT/RDataFrame.hxx>
#include <iostream>
#include <string>

// Entries of `skim` in which a leaf differs from the entry of `source` that its `id` names.
int count_differing(TTree& skim, TTree& source) {
  int differing = 0;
  for (Long64_t entry = 0; entry < skim.GetEntries(); ++entry) {
    skim.GetEntry(entry);
    source.GetEntry(skim.GetLeaf("id")->GetValueLong64());
    bool same = true;
    for (auto* theirs : TRangeDynCast<TLeaf>(source.GetListOfLeaves())) {
      const TLeaf* ours = skim.GetLeaf(theirs->GetName());
      same = same && ours->GetLen() == theirs->GetLen();
      for (int i = 0; same && i < ours->GetLen(); ++i) {
        same = ours->GetValue(i) == theirs->GetValue(i);
      }
    }
    differing += same ? 0 : 1;
  }
  return differing;
}

void read_back(const std::string& skim_path, const std::string& source_path) {
  TFile skim_file(skim_path.c_str());
  TFile source_file(source_path.c_str());
  auto& skim = *skim_file.Get<TTree>("Events");
  auto& source = *source_file.Get<TTree>("Events");
  int clusters = 0;
  for (auto cluster = skim.GetClusterIterator(0); cluster.Next() < skim.GetEntries();) {
    ++clusters;
  }
  ROOT::RDataFrame frame("Events", skim_path);
  std::cout << "{\"entries\": " << skim.GetEntries() << ", \"clusters\": " << clusters
            << ", \"differing\": " << count_differing(skim, source)
            << ", \"drawn\": " << skim.Draw("Jet_pt", "Jet_pt > 50", "goff")
            << ", \"drawn_defined\": " << skim.Draw("hard", "", "goff")
            << ", \"frame\": " << *frame.Filter("Any(Jet_pt > 50) && hard.size() > 0").Count()
            << "}\n";
}
