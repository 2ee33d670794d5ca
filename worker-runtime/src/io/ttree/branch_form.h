#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "io/ttree/branch_origin.h"
#include "io/ttree/entry_form.h"

class TBranch;
class TFile;
class TLeaf;
class TList;
class TStreamerElement;

namespace hepherd {

/// What one branch's own baskets hold.
struct BranchForm {
  /// Why it cannot be copied; empty if it can.
  std::string obstacle{};
  /// False for a branch that only holds others together.
  bool has_entries = true;
  /// With `values`, there is one item, which is `fixed` or `rest`.
  Content content = Content::bytes;
  /// With no items, nothing can be read of its entries.
  EntryForm entry{};
  /// As C++ has it.
  std::string type_name{};
  /// Equal for two branches if one header can describe the bytes of both.
  std::string signature{};
};

/// A file's own description of its classes, which needs no dictionary. It is read on first use.
class StoredClasses {
 public:
  explicit StoredClasses(TFile& file);
  ~StoredClasses();

  /// Each class's name and checksum; none if nothing was asked yet.
  std::set<std::pair<std::string, std::uint32_t>> checksums() const;
  /// The member that a branch of a split object holds; null for any other branch.
  const TStreamerElement* member_of(TBranch& branch);

 private:
  TFile& file_;
  std::unique_ptr<TList> infos_;
};

BranchForm form_of(TBranch& branch, StoredClasses& classes);

std::vector<TLeaf*> leaves_of(TBranch& branch);
/// The other branches that say how long its entries are.
std::vector<TBranch*> counters_of(TBranch& branch);
/// Whether its baskets leave it to a counter to say where their entries start.
bool leaves_offsets_out(TBranch& branch);
std::vector<TBranch*> members_of(TBranch& branch);
/// Whether it has no baskets in or under it, as when it was switched off for writing.
bool is_unfilled(TBranch& branch);
/// Whether it has the sizes of a split `TClonesArray` or STL collection.
bool counts_collection(const TBranch& branch);

}  // namespace hepherd
