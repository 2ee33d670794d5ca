#include "io/root/open_file.h"

#include <TFile.h>

namespace hepherd {

std::string root_path(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

std::unique_ptr<TFile> open_root_file(InputBytes& bytes) {
  return std::make_unique<TFile>(root_path(bytes.descriptor()).c_str(), "READ");
}

}  // namespace hepherd
