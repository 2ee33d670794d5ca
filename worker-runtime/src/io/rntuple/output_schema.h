#pragma once

#include "io/rntuple/field_tree.h"
#include "io/root/output_layout.h"

namespace hepherd::ntuple {

/// Columns from an RNTuple go back into the fields that they came from, and their projections
/// follow. Each other column gets a field of its own. Refuses columns that cannot go together.
OutputSchema plan_output(const OutputLayout& layout);

}  // namespace hepherd::ntuple
