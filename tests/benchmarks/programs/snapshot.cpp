// A skim with RDataFrame. The cut is compiled, so no time goes to the interpreter.
// Usage: snapshot INPUT OUTPUT MIN_MET ZSTD_LEVEL THREADS (0 threads: serial)

#include <TROOT.h>

#include <ROOT/RDataFrame.hxx>
#include <iostream>
#include <string>

int main(int argc, char** argv) {
  if (argc != 6) {
    std::cerr << "usage: snapshot INPUT OUTPUT MIN_MET ZSTD_LEVEL THREADS\n";
    return 2;
  }
  const float min_met = std::stof(argv[3]);
  ROOT::RDF::RSnapshotOptions options;
  options.fCompressionAlgorithm = ROOT::RCompressionSetting::EAlgorithm::kZSTD;
  options.fCompressionLevel = std::stoi(argv[4]);
  if (const int threads = std::stoi(argv[5]); threads > 0) {
    ROOT::EnableImplicitMT(threads);
  }
  ROOT::RDataFrame events("Events", argv[1]);
  events.Filter([min_met](float met) { return met > min_met; }, {"MET_pt"})
      .Snapshot("Events", argv[2], events.GetColumnNames(), options);
  return 0;
}
