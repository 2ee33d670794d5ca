#include "core/error.h"

#include <cerrno>
#include <cstring>
#include <format>

namespace hepherd {

void throw_system_error(const std::string& action) {
  const int number = errno;
  const auto message = std::format("cannot {}: {}.", action, std::strerror(number));
  switch (number) {
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
      throw Error("disk_full", message + " Make room, or write somewhere else.");
    case ENOENT:
      throw Error("missing_file", message);
    case EACCES:
    case EPERM:
    case EROFS:
      throw Error("permission_denied", message);
    default:
      throw Error("system_error", message);
  }
}

}  // namespace hepherd
