#pragma once

#include <string>

#include "core/column.h"
#include "core/job.h"
#include "core/survey.h"

namespace hepherd {

/// What a stream's files hold.
struct OutputLayout {
  std::string file_name;
  /// Must outlive the sink.
  const Survey& input;
  bool side_objects;
  /// Numbers, arrays and strings, each counter before its arrays. None has `parts` or a `parent`.
  Columns columns;
  Compression compression;
};

}  // namespace hepherd
