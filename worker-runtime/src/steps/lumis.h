#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/batch.h"
#include "core/lumi_set.h"
#include "steps/scope.h"

namespace hepherd {

/// The columns that name an event's luminosity block.
struct LumiColumns {
  ColumnId run = 0;
  ColumnId lumi = 0;

  /// Nothing unless the scope has both as whole numbers.
  static std::optional<LumiColumns> find(const Scope& scope);
};

/// Keeps the rows that are in the mask.
void apply_mask(const LumiSet& mask, Batch& batch, LumiColumns columns, Rows& rows);

/// The blocks of a batch's events that are in all the masks.
std::vector<LumiSpan> lumis_in(Batch& batch, LumiColumns columns,
                               const std::vector<const LumiSet*>& masks);

}  // namespace hepherd
