// Prints what ROOT finds in trees: a line for each branch and leaf, and a digest of each top-level
// branch's values. A request is four lines: a file, its tree, the entries to take or "all", and
// globs of branches not to read.

#include <TBranchElement.h>
#include <TBufferFile.h>
#include <TFile.h>
#include <TLeafC.h>
#include <TLeafObject.h>
#include <TMD5.h>
#include <TTree.h>

#include <fstream>
#include <iostream>
#include <memory>
#include <numeric>
#include <sstream>
#include <string>
#include <vector>

void describe(TObjArray* branches) {
  for (auto* branch : TRangeDynCast<TBranch>(branches)) {
    std::cout << branch->ClassName() << ' ' << branch->GetName() << " of " << branch->GetClassName()
              << " titled " << branch->GetTitle() << '\n';
    for (auto* leaf : TRangeDynCast<TLeaf>(branch->GetListOfLeaves())) {
      const TLeaf* count = leaf->GetLeafCount();
      std::cout << leaf->ClassName() << ' ' << leaf->GetName() << " of " << leaf->GetTypeName()
                << " counted by " << (count != nullptr ? count->GetName() : "none") << '\n';
    }
    describe(branch->GetListOfBranches());
  }
}

void add(TMD5& digest, const void* bytes, int size) {
  digest.Update(reinterpret_cast<const UChar_t*>(&size), sizeof size);
  digest.Update(static_cast<const UChar_t*>(bytes), size);
}

void add_entry(TMD5& digest, TBranch& branch) {
  if (branch.IsA() != TBranch::Class()) {
    auto* element = dynamic_cast<TBranchElement*>(&branch);
    void* object = element != nullptr
                       ? static_cast<void*>(element->GetObject())
                       : static_cast<TLeafObject*>(branch.GetListOfLeaves()->At(0))->GetObject();
    TBufferFile streamed(TBuffer::kWrite);
    TClass::GetClass(branch.GetClassName())->Streamer(object, streamed);
    return add(digest, streamed.Buffer(), streamed.Length());
  }
  for (auto* leaf : TRangeDynCast<TLeaf>(branch.GetListOfLeaves())) {
    const auto* bytes = static_cast<const char*>(leaf->GetValuePointer());
    add(digest, bytes,
        leaf->IsA() == TLeafC::Class() ? std::strlen(bytes) : leaf->GetLen() * leaf->GetLenType());
  }
}

void digest_trees(const std::string& requests) {
  TH1::AddDirectory(false);
  std::ifstream lines(requests);
  for (std::string path, name, listed, globs; getline(lines, path) && getline(lines, name) &&
                                              getline(lines, listed) && getline(lines, globs);) {
    const std::unique_ptr<TFile> file(TFile::Open(path.c_str()));
    auto* tree = file->Get<TTree>(name.c_str());
    std::istringstream words(globs);
    for (std::string glob; words >> glob;) tree->SetBranchStatus(glob.c_str(), false);
    std::istringstream numbers(listed);
    std::vector<Long64_t> entries{std::istream_iterator<Long64_t>(numbers), {}};
    if (listed == "all") {
      entries.resize(tree->GetEntries());
      std::iota(entries.begin(), entries.end(), 0);
    }
    std::cout << "== " << tree->ClassName() << ' ' << tree->GetTitle() << ' ' << entries.size()
              << '\n';
    describe(tree->GetListOfBranches());
    for (auto* branch : TRangeDynCast<TBranch>(tree->GetListOfBranches())) {
      if (!tree->GetBranchStatus(branch->GetName())) continue;
      TMD5 digest;
      for (const Long64_t entry : entries) {
        // Reading into a used object would free twice what two of its pointers share.
        if (branch->GetClassName() == std::string("Record")) branch->ResetAddress();
        if (branch->GetEntry(entry) < 0) throw std::runtime_error(branch->GetName());
        add_entry(digest, *branch);
      }
      digest.Final();
      std::cout << branch->GetName() << " holds " << digest.AsString() << '\n';
    }
  }
}
