#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "io/root/input_file.h"
#include "io/ttree/branch_origin.h"

class TBranch;
class TFile;

namespace hepherd {

/// `position` as in `BranchOrigin`.
TBranch& branch_at(TTree& tree, const std::vector<int>& position);

/// Moves branches, emptied, from the input's trees to an output's. So their classes, leaves and
/// titles stay as they were, and need no dictionary. It must outlive the output's tree.
class Grafter {
 public:
  /// Opens the trees that the columns came from.
  explicit Grafter(const Columns& columns);

  /// Returns the column's branch. Its top-level branch joins `tree` unless it has already, with
  /// only those branches under it that some column needs.
  TBranch& graft(const BranchOrigin& origin, TTree& tree);
  /// Once `tree` is complete: points arrays at its own counters, and has `file` describe the
  /// classes.
  void finish(TTree& tree, TFile& file, long long entries);

 private:
  struct Stock {
    std::unique_ptr<InputFile> file;
    TTree* tree = nullptr;
  };

  void open(const OriginTree& origin);
  void prune(TBranch& branch);
  void adopt(TBranch& branch, TTree& tree);

  std::map<std::pair<std::string, std::string>, Stock> stocks_;
  std::map<const BranchOrigin*, TBranch*> branches_;
  std::set<const TBranch*> wanted_;
  std::vector<TBranch*> adopted_;
  std::set<const TBranch*> never_filled_;
};

/// Lets readers of the leaf `index` size their buffers for counts, or strings, up to `maximum`.
void raise_maximum(TBranch& branch, std::size_t index, int maximum);

}  // namespace hepherd
