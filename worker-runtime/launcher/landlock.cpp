#include "landlock.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdint>

namespace hepherd::launcher {
namespace {

// From <linux/landlock.h>.
constexpr long create_ruleset_call = 444, add_rule_call = 445, restrict_self_call = 446;
constexpr unsigned ask_version = 1, path_beneath_rule = 1;
using Rights = std::uint64_t;
constexpr Rights execute = 1 << 0, write_file = 1 << 1, read_file = 1 << 2, list = 1 << 3,
                 remove_file = 1 << 5, make_char = 1 << 6, make_file = 1 << 8, make_block = 1 << 11,
                 refer = 1 << 13, truncate_file = 1 << 14, device_ioctl = 1 << 15,
                 resolve_unix = 1 << 16;
constexpr std::uint64_t abstract_socket_scope = 1 << 0, signal_scope = 1 << 1;

struct RulesetAttributes {
  Rights files = 0;
  Rights network = 0;
  std::uint64_t scopes = 0;
};

struct [[gnu::packed]] PathBeneath {
  Rights rights;
  std::int32_t descriptor;
};

constexpr int device_ioctl_abi = 5;
constexpr Rights reading = execute | read_file | list;
constexpr Rights of_files = execute | write_file | read_file | truncate_file | device_ioctl;
// A job's own Unix sockets need no right, so none is given: another job may listen in a cache.
constexpr Rights writing = ~(make_char | make_block | device_ioctl | resolve_unix);

Rights known_rights(int abi) {
  return (refer | (refer - 1)) | (abi >= truncation_abi ? truncate_file : 0) |
         (abi >= device_ioctl_abi ? device_ioctl : 0) |
         (abi >= unix_sockets_abi ? resolve_unix : 0);
}

class Ruleset {
 public:
  explicit Ruleset(int abi) : known_(known_rights(abi)) {
    const RulesetAttributes attributes{
        .files = known_, .scopes = abi >= scopes_abi ? abstract_socket_scope | signal_scope : 0};
    rules_ = Descriptor(checked(::syscall(create_ruleset_call, &attributes, sizeof attributes, 0),
                                "make a Landlock ruleset"));
  }

  /// Passes over what is missing or a link: a link's target needs a rule of its own.
  void allow(const fs::path& path, Rights rights) const {
    const Descriptor target(::open(path.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
    struct stat status{};
    if (::fstat(target.get(), &status) != 0 || S_ISLNK(status.st_mode)) return;
    const PathBeneath rule{rights & known_ & (S_ISDIR(status.st_mode) ? ~Rights{0} : of_files),
                           target.get()};
    checked(::syscall(add_rule_call, rules_.get(), path_beneath_rule, &rule, 0),
            "allow " + path.string());
  }

  /// Landlock can only allow, so a folder with something hidden in it is allowed entry by entry.
  void allow_reading(const fs::path& path, const std::vector<fs::path>& hidden) const {
    std::vector<fs::path> inside;
    for (const fs::path& secret : hidden) {
      if (secret.native() == path.native()) return;
      if (is_within(secret, path)) inside.push_back(secret);
    }
    if (inside.empty()) return allow(path, reading);
    std::error_code failed;
    if (fs::is_symlink(path, failed)) return;
    // The right to list reaches all the way down, and would show the names in a hidden folder.
    const auto is_file = [&](const fs::path& each) { return fs::is_regular_file(each, failed); };
    if (std::ranges::all_of(inside, is_file)) allow(path, list);
    for (fs::directory_iterator entry(path, failed); !failed && entry != end(entry);
         entry.increment(failed)) {
      allow_reading(entry->path(), inside);
    }
  }

  void enter() const {
    checked(::syscall(restrict_self_call, rules_.get(), 0), "enter the Landlock ruleset");
  }

 private:
  Rights known_;
  Descriptor rules_;
};

}  // namespace

int kernel_landlock_abi() {
  return static_cast<int>(std::max(0L, ::syscall(create_ruleset_call, nullptr, 0, ask_version)));
}

void enter_landlock(const Plan& plan) {
  const Ruleset rules(plan.landlock_abi);
  for (const fs::path& path : plan.readable) {
    const auto covers = [&](const fs::path& secret) { return is_within(path, secret); };
    if (std::ranges::none_of(plan.hidden, covers)) rules.allow_reading(path, plan.hidden);
  }
  for (const fs::path& path : plan.own) rules.allow_reading(path, plan.hidden);
  for (const fs::path& path : plan.writable) rules.allow(path, writing);
  for (const char* device :
       {"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"}) {
    rules.allow(device, read_file | write_file | truncate_file);
  }
  if (plan.private_shm_bytes.empty()) {
    // Enough for semaphores and shared memory, but not to learn the names of other programs'.
    rules.allow("/dev/shm", read_file | write_file | truncate_file | make_file | remove_file);
  }
  rules.enter();
}

}  // namespace hepherd::launcher
