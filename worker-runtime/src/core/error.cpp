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

std::string current_exception_text() {
  try {
    if (const auto thrown = std::current_exception()) std::rethrow_exception(thrown);
    return "std::terminate was called";
  } catch (const std::exception& exception) {
    return exception.what();
  } catch (const char* text) {
    return text;
  } catch (const std::string& text) {
    return text;
  } catch (...) {
    return "of an unknown type";
  }
}

}  // namespace hepherd
