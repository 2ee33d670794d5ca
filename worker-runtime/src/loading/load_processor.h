#pragma once

#include <string>
#include <vector>

#include "hepherd/processor.h"

namespace hepherd {

/// A processor's code, loaded for good.
struct ProcessorCode {
  Lifecycle* (*make)(Setup* setup) = nullptr;
  /// The user's files that it came from: a source and its own headers, a library, or a script.
  std::vector<std::string> files{};
  /// What the compiler warned of.
  std::vector<std::string> warnings{};
};

/// `processor` is a built-in's name, or the absolute path of a `.cpp`, `.so` or `.py` file. Throws
/// a `Refusal` at `place`. It leaves no thread and no child process.
ProcessorCode load_processor(const std::string& processor, const std::string& place);

}  // namespace hepherd
