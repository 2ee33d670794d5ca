#include "deputy.h"

#include <fcntl.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <utime.h>

#include <algorithm>
#include <climits>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string_view>

namespace hepherd::launcher {
namespace {

// From <linux/seccomp.h>.
struct Notice {
  std::uint64_t id;
  std::uint32_t thread;
  std::uint32_t flags;
  seccomp_data call;
};

struct Answer {
  std::uint64_t id;
  std::int64_t value;
  std::int32_t error;
  std::uint32_t flags;
};

constexpr unsigned long receive_notice = _IOWR('!', 0, Notice), send_answer = _IOWR('!', 1, Answer),
                        is_still_waiting = _IOW('!', 2, std::uint64_t);

using Argument = std::uint64_t;
using Times = std::array<timespec, 2>;
constexpr auto working_folder = static_cast<Argument>(AT_FDCWD);

[[noreturn]] void refuse(int error) { throw std::system_error(error, std::generic_category()); }

std::string path_of(const Descriptor& file) {
  return "/proc/self/fd/" + std::to_string(file.get());
}

/// One held call. Its methods throw the error that the job is to get.
class Call {
 public:
  Call(const Descriptor& listener, Notice& notice, const Plan& plan)
      : plan_(plan),
        notice_(notice),
        proc_("/proc/" + std::to_string(notice.thread)),
        memory_(checked(::open((proc_ + "/mem").c_str(), O_RDONLY | O_CLOEXEC), "open")) {
    checked(::ioctl(listener.get(), is_still_waiting, &notice.id), "confirm");  // ids are reused
  }

  void make() const {
    const auto& [a, b, c, d, e, f] = notice_.call.args;
    switch (notice_.call.nr) {
      case SYS_chmod:
        return set_mode(named(working_folder, a), b);
      case SYS_fchmod:
        return set_mode(opened(a), b);
      case SYS_fchmodat:
        return set_mode(named(a, b), c);
      case SYS_chown:
        return set_owner(named(working_folder, a), b, c);
      case SYS_lchown:
        return set_owner(named(working_folder, a, AT_SYMLINK_NOFOLLOW), b, c);
      case SYS_fchown:
        return set_owner(opened(a), b, c);
      case SYS_fchownat:
        return set_owner(named(a, b, e), c, d);
      case SYS_utime:
        return set_times(named(working_folder, a), seconds_at(b));
      case SYS_utimes:
        return set_times(named(working_folder, a), microseconds_at(b));
      case SYS_futimesat:
        return set_times(b == 0 ? opened(a) : named(a, b), microseconds_at(c));
      case SYS_utimensat:
        return set_times(b == 0 ? opened(a) : named(a, b, d), c == 0 ? now : value_at<Times>(c));
      case SYS_sched_setaffinity:
        return set_affinity(static_cast<pid_t>(a), static_cast<std::uint32_t>(b), c);
      default:
        refuse(ENOSYS);
    }
  }

 private:
  static constexpr Times now{{{0, UTIME_NOW}, {0, UTIME_NOW}}};

  /// Reads less than `size` where the job's mapped memory ends.
  std::size_t read(Argument address, void* into, std::size_t size) const {
    const auto got = ::pread(memory_.get(), into, size, static_cast<off_t>(address));
    if (got <= 0) refuse(EFAULT);
    return static_cast<std::size_t>(got);
  }

  template <class Value>
  Value value_at(Argument address) const {
    Value value{};
    if (read(address, &value, sizeof value) != sizeof value) refuse(EFAULT);
    return value;
  }

  std::string text_at(Argument address) const {
    std::array<char, PATH_MAX> text{};
    const std::size_t size = read(address, text.data(), text.size());
    if (::strnlen(text.data(), size) == size) refuse(ENAMETOOLONG);
    return text.data();
  }

  Times seconds_at(Argument address) const {
    if (address == 0) return now;
    const auto times = value_at<utimbuf>(address);
    return {{{times.actime, 0}, {times.modtime, 0}}};
  }

  Times microseconds_at(Argument address) const {
    if (address == 0) return now;
    const auto convert = [](timeval time) {
      if (time.tv_usec < 0 || time.tv_usec >= 1'000'000) refuse(EINVAL);
      return timespec{time.tv_sec, time.tv_usec * 1000};
    };
    const auto times = value_at<std::array<timeval, 2>>(address);
    return {convert(times[0]), convert(times[1])};
  }

  Descriptor opened(Argument descriptor) const {
    const auto number = static_cast<int>(descriptor);
    const auto link = proc_ + (number == AT_FDCWD ? "/cwd" : "/fd/" + std::to_string(number));
    Descriptor file(::open(link.c_str(), O_PATH | O_CLOEXEC));
    if (!file.is_open()) refuse(EBADF);
    return file;
  }

  Descriptor named(Argument folder, Argument address, Argument flags = 0) const {
    std::string path = text_at(address);
    if (path.empty() && (flags & AT_EMPTY_PATH) != 0) return opened(folder);
    for (const std::string_view own : {"/proc/self/", "/proc/thread-self/"}) {
      if (path.starts_with(own)) path.replace(0, own.size() - 1, proc_);
    }
    const Descriptor start = path.starts_with('/') ? Descriptor() : opened(folder);
    const int how = O_PATH | O_CLOEXEC | ((flags & AT_SYMLINK_NOFOLLOW) != 0 ? O_NOFOLLOW : 0);
    return Descriptor(checked(::openat(start.get(), path.c_str(), how), "open"));
  }

  void require_writable(const Descriptor& file) const {
    const fs::path real = fs::read_symlink(path_of(file));
    const auto holds = [&](const fs::path& folder) { return is_within(real, folder); };
    if (std::ranges::none_of(plan_.writable, holds)) refuse(EPERM);
  }

  void set_mode(const Descriptor& file, Argument mode) const {
    require_writable(file);
    checked(::chmod(path_of(file).c_str(), mode & (S_ISVTX | ACCESSPERMS)), "chmod");
  }

  void set_owner(const Descriptor& file, Argument user, Argument group) const {
    require_writable(file);
    checked(::fchownat(file.get(), "", user, group, AT_EMPTY_PATH), "chown");
  }

  void set_times(const Descriptor& file, const Times& times) const {
    require_writable(file);
    checked(::utimensat(AT_FDCWD, path_of(file).c_str(), times.data(), 0), "set times");
  }

  /// As a cpuset would: CPUs that are not the job's are left out, and none at all is an error.
  void set_affinity(pid_t thread, std::size_t size, Argument address) const {
    if (thread == 0) thread = static_cast<pid_t>(notice_.thread);
    if (!fs::exists(proc_ + "/task/" + std::to_string(thread))) refuse(EPERM);
    CpuMask mask{};
    read(address, mask.data(), std::min(size, mask.size()));
    std::ranges::transform(mask, plan_.cpus, mask.begin(), std::bit_and<>());
    checked(::syscall(SYS_sched_setaffinity, thread, mask.size(), mask.data()), "pin");
  }

  const Plan& plan_;
  const Notice& notice_;
  std::string proc_;
  Descriptor memory_;
};

}  // namespace

void serve_as_deputy(const Descriptor& listener, const Plan& plan) {
  pollfd waiting{listener.get(), POLLIN, 0};
  while (TEMP_FAILURE_RETRY(::poll(&waiting, 1, -1)) > 0 && (waiting.revents & POLLHUP) == 0) {
    Notice notice{};
    if (::ioctl(listener.get(), receive_notice, &notice) != 0) continue;  // its caller was killed
    Answer answer{.id = notice.id, .value = 0, .error = 0, .flags = 0};
    try {
      Call(listener, notice, plan).make();
    } catch (const std::system_error& error) {
      answer.error = -error.code().value();
    }
    ::ioctl(listener.get(), send_answer, &answer);
  }
}

}  // namespace hepherd::launcher
