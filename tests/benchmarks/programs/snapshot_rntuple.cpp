// A skim of an RNTuple with RDataFrame. The cut is compiled, so no time goes to the interpreter.
// Usage: snapshot_rntuple INPUT OUTPUT MIN_MET ZSTD_LEVEL THREADS FIELD...

#include <TROOT.h>

#include <ROOT/RDataFrame.hxx>
#include <iostream>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  if (argc < 7) {
    std::cerr << "usage: snapshot_rntuple INPUT OUTPUT MIN_MET ZSTD_LEVEL THREADS FIELD...\n";
    return 2;
  }
  const float min_met = std::stof(argv[3]);
  ROOT::RDF::RSnapshotOptions options;
  options.fOutputFormat = ROOT::RDF::ESnapshotOutputFormat::kRNTuple;
  options.fCompressionAlgorithm = ROOT::RCompressionSetting::EAlgorithm::kZSTD;
  options.fCompressionLevel = std::stoi(argv[4]);
  ROOT::EnableImplicitMT(std::stoi(argv[5]));
  ROOT::RDataFrame events("Events", argv[1]);
  events.Filter([min_met](float met) { return met > min_met; }, {"MET_pt"})
      .Snapshot("Events", argv[2], std::vector<std::string>(argv + 6, argv + argc), options);
  return 0;
}
