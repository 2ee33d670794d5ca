#pragma once

#include "io/access/input_bytes.h"

namespace hepherd {

/// A file that the job's fetcher knows by this name, which is its URL without any secret.
std::shared_ptr<InputBytes> open_remote(const std::string& name);

}  // namespace hepherd
