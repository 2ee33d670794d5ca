#pragma once

#include <memory>

#include "core/job.h"
#include "core/source.h"

namespace hepherd {

/// The input `events: N`: entries with no columns.
std::unique_ptr<Source> open_empty_source(const Input& input);

}  // namespace hepherd
