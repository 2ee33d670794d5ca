#pragma once

#include <string>

#include "core/file.h"

namespace hepherd {

/// A file that results depend on, beside the input: a processor's code or data.
struct UsedFile {
  std::string path;
  /// Differs when the content does.
  std::string identity;
};

/// Size and time of the last change: for payloads, which are too many and too large to read ahead.
std::string stamp_of(const File& file);

}  // namespace hepherd
