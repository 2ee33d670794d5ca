#include "core/used_file.h"

#include <sys/stat.h>

#include <format>

#include "core/error.h"

namespace hepherd {

std::string stamp_of(const File& file) {
  struct stat status{};
  if (::fstat(file.descriptor(), &status) != 0) throw_system_error("examine '" + file.path() + "'");
  return std::format("{}:changed:{}.{:09}", status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec);
}

}  // namespace hepherd
