#include "io/ttree/sealed_tree.h"

#include <TBranch.h>
#include <TLeaf.h>
#include <TTree.h>
#include <fcntl.h>

#include <format>

#include "core/bytes.h"
#include "core/file.h"
#include "io/root/input_file.h"
#include "io/ttree/basket_sealer.h"
#include "io/ttree/tree_schema.h"

namespace hepherd {
namespace {

class SealedTree final : public SealedFile {
 public:
  SealedTree(const std::string& path, const std::string& tree_path) : file_(path, O_RDONLY) {
    const InputFile input(path, "");
    TTree& tree = input.tree(tree_path);
    columns_ = columns_of(tree);
    clusters_.resize(cluster_ends_of(tree).size());
    for (auto* branch : TRangeDynCast<TBranch>(tree.GetListOfBranches())) add_baskets(*branch);
  }

  const Columns& columns() const override { return columns_; }
  std::size_t clusters() const override { return clusters_.size(); }

  void read(std::size_t cluster, Buffer& block) const override {
    const std::vector<BasketRecord>& records = clusters_.at(cluster);
    const std::uint64_t first = records.front().position;
    const std::uint64_t bytes = records.back().position + records.back().bytes - first;
    block.resize(sizeof(BlockCount) + records.size() * sizeof(BasketRecord) + bytes);
    std::byte* baskets = block.data() + block.size() - bytes;
    file_.read(first, {baskets, bytes});

    store<BlockCount>(block.data(), records.size());
    std::byte* to = block.data() + sizeof(BlockCount);
    for (BasketRecord record : records) {
      record.raw_bytes = BasketSealer::raw_bytes_of(baskets + (record.position - first));
      store(std::exchange(to, to + sizeof record), record);
    }
  }

 private:
  /// A sink writes one basket a column a cluster, each straight after the one before.
  void add_baskets(TBranch& branch) {
    if (std::cmp_not_equal(branch.GetWriteBasket(), clusters_.size())) throw not_ours();
    // The header keeps only the largest count of all baskets, which is all that the next needs.
    const auto largest_count = static_cast<TLeaf*>(branch.GetListOfLeaves()->At(0))->GetMaximum();
    const Long64_t* starts = branch.GetBasketEntry();
    for (int i = 0; std::vector<BasketRecord>& cluster : clusters_) {
      const Long64_t end = i + 1 < branch.GetWriteBasket() ? starts[i + 1] : branch.GetEntries();
      const BasketRecord record{.position = static_cast<std::uint64_t>(branch.GetBasketSeek(i)),
                                .bytes = static_cast<std::uint32_t>(branch.GetBasketBytes()[i]),
                                .entries = static_cast<std::uint32_t>(end - starts[i]),
                                .largest_count = static_cast<std::uint32_t>(largest_count)};
      if (!cluster.empty() && cluster.back().position + cluster.back().bytes != record.position) {
        throw not_ours();
      }
      cluster.push_back(record);
      ++i;
    }
  }

  Error not_ours() const {
    return {"part_damaged",
            std::format("'{}' is not laid out as hepherd writes its files. Run that part again.",
                        file_.path())};
  }

  File file_;
  Columns columns_;
  std::vector<std::vector<BasketRecord>> clusters_;
};

}  // namespace

std::unique_ptr<SealedFile> open_sealed_tree(const std::string& path,
                                             const std::string& tree_path) {
  return std::make_unique<SealedTree>(path, tree_path);
}

}  // namespace hepherd
