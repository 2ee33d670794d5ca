#include "loading/scratch_folder.h"

#include <sys/statvfs.h>

#include <cstdlib>
#include <format>

#include "core/error.h"

namespace hepherd::loading {

ScratchFolder::ScratchFolder(const std::filesystem::path& parent) {
  struct statvfs disk{};
  if (::statvfs(parent.c_str(), &disk) == 0 && (disk.f_flag & ST_NOEXEC) != 0) {
    throw Error("permission_denied",
                std::format("cannot load code from '{}': it is mounted noexec.", parent.string()));
  }
  std::string name = parent / std::format("{}XXXXXX", prefix);
  if (::mkdtemp(name.data()) == nullptr) throw_system_error("write in '" + parent.string() + "'");
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace hepherd::loading
