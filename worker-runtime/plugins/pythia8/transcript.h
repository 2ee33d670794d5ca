#pragma once

#include <iostream>
#include <sstream>
#include <string>
#include <vector>

namespace hepherd::pythia {

/// While it lives, keeps what Pythia prints from the terminal. Pythia gives its reasons only there.
class Transcript {
 public:
  Transcript() = default;
  Transcript(const Transcript&) = delete;
  Transcript& operator=(const Transcript&) = delete;
  ~Transcript();

  /// The warnings, errors and aborts since the last call.
  std::vector<std::string> take_complaints();

 private:
  std::stringstream printed_;
  std::streambuf* output_ = std::cout.rdbuf(printed_.rdbuf());
  std::streambuf* errors_ = std::cerr.rdbuf(printed_.rdbuf());
};

}  // namespace hepherd::pythia
