#include "privileges.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <array>

#include "system.h"

namespace hepherd::launcher {
namespace {

void write_setting(const std::string& path, const std::string& text) {
  const Descriptor file(checked(::open(path.c_str(), O_WRONLY | O_CLOEXEC), "open " + path));
  checked(::write(file.get(), text.data(), text.size()), "write " + path);
}

std::string unchanged(unsigned id) { return std::to_string(id) + " " + std::to_string(id) + " 1"; }

}  // namespace

void enter_namespaces(const std::string& shm_bytes) {
  const std::string user = unchanged(::geteuid()), group = unchanged(::getegid());
  // Under a new user namespace, the host's later mounts still come in, and ours never go out.
  checked(::unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWIPC), "make namespaces");
  write_setting("/proc/self/setgroups", "deny");
  write_setting("/proc/self/uid_map", user);
  write_setting("/proc/self/gid_map", group);
  const std::string options = "mode=700,size=" + shm_bytes;
  checked(::mount("tmpfs", "/dev/shm", "tmpfs", MS_NOSUID | MS_NODEV, options.c_str()),
          "mount /dev/shm");
}

void drop_capabilities() {
  checked(::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "give up new privileges");
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
  checked(::syscall(SYS_capset, &header, none.data()), "drop capabilities");
}

}  // namespace hepherd::launcher
