#pragma once

#include <memory>
#include <string>

#include "io/access/input_bytes.h"

class TFile;

namespace hepherd {

/// The name to give ROOT for an open file. ROOT reads `?`, `#` and `$` in a real path as syntax.
std::string root_path(int descriptor);

/// For reading; it may be a zombie. `bytes` must outlive it.
std::unique_ptr<TFile> open_root_file(InputBytes& bytes);

}  // namespace hepherd
