// Grows a small NanoAOD into a large one with the layout and compressibility of a real file.
// Usage: grow SOURCE OUTPUT EVENTS SEED

#include <Compression.h>
#include <TFile.h>
#include <TLeaf.h>
#include <TRandom3.h>
#include <TTree.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iostream>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace {

constexpr Long64_t kClusterEntries = 5000;
constexpr double kJitter = 0.03;
constexpr std::uint32_t kTenMantissaBits = 0xFFFFE000U;

using Bytes = std::vector<std::byte>;

struct Column {
  TLeaf* leaf = nullptr;
  bool is_float = false;
  std::vector<Bytes> events;
  Bytes buffer;
};

std::vector<Column> read_columns(TTree& tree) {
  std::vector<Column> columns;
  for (auto* leaf : TRangeDynCast<TLeaf>(tree.GetListOfLeaves())) {
    const bool is_float = std::string_view(leaf->GetTypeName()) == "Float_t";
    columns.push_back({leaf, is_float, {}, Bytes(sizeof(double))});
  }
  for (Long64_t entry = 0; entry < tree.GetEntries(); ++entry) {
    tree.GetEntry(entry);
    for (auto& column : columns) {
      const auto* first = static_cast<const std::byte*>(column.leaf->GetValuePointer());
      const auto size = static_cast<std::size_t>(column.leaf->GetLen()) * column.leaf->GetLenType();
      column.events.emplace_back(first, first + size);
      column.buffer.resize(std::max(column.buffer.size(), size));
    }
  }
  return columns;
}

// Exact copies of a few hundred events would compress to almost nothing.
void jitter(std::byte* floats, std::size_t size_bytes, TRandom& random) {
  for (std::size_t offset = 0; offset < size_bytes; offset += sizeof(float)) {
    float value = 0;
    std::memcpy(&value, floats + offset, sizeof value);
    value *= static_cast<float>(random.Gaus(1, kJitter));
    const std::uint32_t bits = std::bit_cast<std::uint32_t>(value) & kTenMantissaBits;
    std::memcpy(floats + offset, &bits, sizeof bits);
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) {
    std::cerr << "usage: grow SOURCE OUTPUT EVENTS SEED\n";
    return 2;
  }
  const std::unique_ptr<TFile> input(TFile::Open(argv[1]));
  auto* source = input ? input->Get<TTree>("Events") : nullptr;
  if (source == nullptr) {
    std::cerr << argv[1] << " has no tree named Events\n";
    return 1;
  }
  auto columns = read_columns(*source);

  TFile output(argv[2], "RECREATE", "",
               ROOT::CompressionSettings(ROOT::RCompressionSetting::EAlgorithm::kZSTD, 5));
  TTree& grown = *source->CloneTree(0);
  grown.SetAutoFlush(kClusterEntries);
  grown.SetAutoSave(0);
  grown.SetBit(TTree::kOnlyFlushAtCluster);
  for (auto& column : columns) {
    grown.GetBranch(column.leaf->GetBranch()->GetName())->SetAddress(column.buffer.data());
  }
  // A number of its own lets each event be recognised in an output that is out of order.
  ULong64_t event = 0;
  grown.SetBranchAddress("event", &event);

  TRandom3 random(std::stoul(argv[4]));
  for (const ULong64_t events = std::stoull(argv[3]); event < events; ++event) {
    const auto drawn = random.Integer(static_cast<UInt_t>(source->GetEntries()));
    for (auto& column : columns) {
      std::ranges::copy(column.events[drawn], column.buffer.begin());
      if (column.is_float) {
        jitter(column.buffer.data(), column.events[drawn].size(), random);
      }
    }
    grown.Fill();
  }
  return output.Write() > 0 ? 0 : 1;
}
