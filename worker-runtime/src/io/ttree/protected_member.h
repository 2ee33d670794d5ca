#pragma once

#include <TBasket.h>
#include <TBranchElement.h>
#include <TLeafD32.h>
#include <TLeafF16.h>

// What ROOT stores in a file but offers no accessor for.
namespace hepherd {

template <class Leaf>
struct PackedLeaf : Leaf {
  /// Null unless the leaf has a range or a number of bits.
  static const TStreamerElement* element_of(const Leaf& leaf) {
    return leaf.*(&PackedLeaf::fElement);
  }
};

struct OpenBasket : TBasket {
  static TBuffer*& buffer_of(TBasket& basket) { return basket.*(&OpenBasket::fBufferRef); }
};

struct CountingBranch : TBranchElement {
  static Int_t& maximum_of(TBranchElement& branch) { return branch.*(&CountingBranch::fMaximum); }
  static void use_buffer_map(TBranch& branch) { branch.ResetBit(TBranch::kDoNotUseBufferMap); }
};

}  // namespace hepherd
