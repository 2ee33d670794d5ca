#include "engine/log.h"

#include <chrono>
#include <fstream>

namespace hepherd {

void log_line(const OutputPaths& paths, const std::string& text) {
  const auto time = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  std::ofstream(paths.log("supervisor"), std::ios::app)
      << std::format("{:%FT%TZ} {}\n", time, text);
}

}  // namespace hepherd
