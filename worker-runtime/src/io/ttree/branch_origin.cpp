#include "io/ttree/branch_origin.h"

#include <algorithm>

namespace hepherd {

std::shared_ptr<const Origin> BranchOrigin::widened(const Origin& later) const {
  const auto& other = static_cast<const BranchOrigin&>(later);
  auto wider = std::make_shared<BranchOrigin>(*this);
  for (std::size_t i = 0; i < std::min(maxima.size(), other.maxima.size()); ++i) {
    wider->maxima[i] = std::max(maxima[i], other.maxima[i]);
  }
  const auto is_enough = [&](const auto& tree) {
    return std::ranges::includes(tree->classes, other.trees.front()->classes);
  };
  if (content != Content::values && std::ranges::none_of(trees, is_enough)) {
    wider->trees.push_back(other.trees.front());
  }
  return wider;
}

}  // namespace hepherd
