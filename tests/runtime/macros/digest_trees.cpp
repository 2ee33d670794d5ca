// Prints what ROOT finds in trees: a line for each branch and leaf, and a digest of each top-level
// branch's values. A request is four lines: a file, its tree, the entries to take or "all", and a
// regular expression for the branches of which only members that are numbers are to be read.

#include <TBranchElement.h>
#include <TBufferFile.h>
#include <TFile.h>
#include <TLeafC.h>
#include <TLeafObject.h>
#include <TMD5.h>
#include <TTree.h>
#include <TVirtualStreamerInfo.h>

#include <fstream>
#include <iostream>
#include <memory>
#include <numeric>
#include <regex>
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

void add_numbers(TMD5& digest, TBranch& branch, Long64_t entry) {
  for (auto* member : TRangeDynCast<TBranchElement>(branch.GetListOfBranches())) {
    add_numbers(digest, *member, entry);
    if (member->GetStreamerType() <= 0 ||
        member->GetStreamerType() >= TVirtualStreamerInfo::kOffsetP)
      continue;
    member->GetEntry(entry);
    const auto* leaf = static_cast<TLeaf*>(member->GetListOfLeaves()->At(0));
    for (int i = 0; i < leaf->GetLen(); ++i) {
      const double value = leaf->GetValue(i);
      add(digest, &value, sizeof value);
    }
  }
}

void digest_trees(const std::string& requests) {
  TH1::AddDirectory(false);
  std::ifstream lines(requests);
  for (std::string path, name, listed, fragile; getline(lines, path) && getline(lines, name) &&
                                                getline(lines, listed) &&
                                                getline(lines, fragile);) {
    const std::unique_ptr<TFile> file(TFile::Open(path.c_str()));
    auto* tree = file->Get<TTree>(name.c_str());
    std::istringstream numbers(listed);
    std::vector<Long64_t> entries{std::istream_iterator<Long64_t>(numbers), {}};
    if (listed == "all") {
      entries.resize(tree->GetEntries());
      std::iota(entries.begin(), entries.end(), 0);
    }
    std::cout << '\f' << tree->ClassName() << ' ' << tree->GetTitle() << ' ' << entries.size()
              << '\n';
    describe(tree->GetListOfBranches());
    for (auto* branch : TRangeDynCast<TBranch>(tree->GetListOfBranches())) {
      const bool is_fragile = std::regex_match(branch->GetName(), std::regex(fragile));
      TMD5 digest;
      for (const Long64_t entry : entries) {
        if (is_fragile) {
          add_numbers(digest, *branch, entry);
          continue;
        }
        // In a used object, ROOT frees shared pointers twice and breaks strings as it moves them.
        if (branch->IsA() == TBranchElement::Class()) branch->ResetAddress();
        if (branch->GetEntry(entry) < 0) throw std::runtime_error(branch->GetName());
        add_entry(digest, *branch);
      }
      digest.Final();
      std::cout << branch->GetName() << " holds " << digest.AsString() << '\n';
    }
  }
}
