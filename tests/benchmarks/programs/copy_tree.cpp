// One process's part of a skim with TTree::CopyTree.
// Usage: copy_tree INPUT OUTPUT CUT ZSTD_LEVEL FIRST_ENTRY ENTRIES

#include <Compression.h>
#include <TFile.h>
#include <TTree.h>

#include <iostream>
#include <memory>
#include <string>

int main(int argc, char** argv) {
  if (argc != 7) {
    std::cerr << "usage: copy_tree INPUT OUTPUT CUT ZSTD_LEVEL FIRST_ENTRY ENTRIES\n";
    return 2;
  }
  const std::unique_ptr<TFile> input(TFile::Open(argv[1]));
  auto* events = input ? input->Get<TTree>("Events") : nullptr;
  if (events == nullptr) {
    std::cerr << argv[1] << " has no tree named Events\n";
    return 1;
  }
  const int compression =
      ROOT::CompressionSettings(ROOT::RCompressionSetting::EAlgorithm::kZSTD, std::stoi(argv[4]));
  TFile output(argv[2], "RECREATE", "", compression);
  const TTree* kept = events->CopyTree(argv[3], "", std::stoll(argv[6]), std::stoll(argv[5]));
  return kept != nullptr && output.Write() > 0 ? 0 : 1;
}
