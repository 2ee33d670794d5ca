#include "steps/lumis.h"

#include <algorithm>

namespace hepherd {

std::optional<LumiColumns> LumiColumns::find(const Scope& scope) {
  const auto run = scope.find("run");
  const auto lumi = scope.find("luminosityBlock");
  if (!run || !lumi || !scope[*run].is_whole_number() || !scope[*lumi].is_whole_number()) {
    return std::nullopt;
  }
  return LumiColumns{*run, *lumi};
}

void apply_mask(const LumiSet& mask, Batch& batch, LumiColumns columns, Rows& rows) {
  const WholeNumbers runs = batch.whole_numbers(columns.run);
  const WholeNumbers lumis = batch.whole_numbers(columns.lumi);
  std::optional<LumiSpan> last;  // events of one block come together
  bool passes = false;
  std::erase_if(rows, [&](std::uint32_t row) {
    const LumiSpan block{runs[row], lumis[row], lumis[row]};
    if (block != last) passes = mask.contains(block.run, block.first);
    last = block;
    return !passes;
  });
}

std::vector<LumiSpan> lumis_in(Batch& batch, LumiColumns columns,
                               const std::vector<const LumiSet*>& masks) {
  const WholeNumbers runs = batch.whole_numbers(columns.run);
  const WholeNumbers lumis = batch.whole_numbers(columns.lumi);
  LumiSet seen;
  std::optional<LumiSpan> last;
  for (std::uint32_t row = 0; row < batch.range().size(); ++row) {
    const LumiSpan block{runs[row], lumis[row], lumis[row]};
    if (block == last) continue;
    last = block;
    const auto allows = [&](const LumiSet* mask) { return mask->contains(block.run, block.first); };
    if (std::ranges::all_of(masks, allows)) seen.add(block);
  }
  return seen.spans();
}

}  // namespace hepherd
