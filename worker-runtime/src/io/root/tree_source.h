#pragma once

#include <memory>

#include "core/job.h"
#include "core/source.h"

namespace hepherd {

/// The input `files`: one TTree in each. Opens every file once, to learn its entries and columns.
std::unique_ptr<Source> open_tree_source(const Input& input);

}  // namespace hepherd
