#include "transcript.h"

#include <string_view>

namespace hepherd::pythia {

Transcript::~Transcript() {
  std::cout.rdbuf(output_);
  std::cerr.rdbuf(errors_);
}

std::vector<std::string> Transcript::take_complaints() {
  constexpr std::string_view prefix = " PYTHIA ";
  std::vector<std::string> complaints;
  for (std::string line; std::getline(printed_, line);) {
    if (!line.starts_with(prefix)) continue;
    line = line.substr(prefix.size(), line.find_last_not_of(": ") + 1 - prefix.size());
    if (line.starts_with("Abort") || line.starts_with("Error") || line.starts_with("Warning")) {
      complaints.push_back(line);
    }
  }
  printed_.str("");
  printed_.clear();
  return complaints;
}

}  // namespace hepherd::pythia
