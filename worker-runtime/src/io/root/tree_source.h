#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/job.h"
#include "core/source.h"

namespace hepherd {

/// The input `files`: one TTree in each. Opens every file once, to learn its entries and columns.
/// Those of the `mentioned` names that no file has become columns if `missing_columns` covers them.
std::unique_ptr<Source> open_tree_source(const Job& job, const std::vector<std::string>& mentioned);

}  // namespace hepherd
