#pragma once

#include "core/buffer.h"

class TMemFile;

namespace hepherd {

/// Completes a file of under 2 GB that was made in memory, and gives its bytes.
Buffer bytes_of(TMemFile& file);

}  // namespace hepherd
