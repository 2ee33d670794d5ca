#include "process/cores.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include "core/error.h"

namespace hepherd {
namespace {

namespace fs = std::filesystem;

bool lists_cpu(const std::string& list) { return ("," + list + ",").find(",cpu,") != list.npos; }

/// This process's place in the v2 hierarchy, or in the v1 hierarchy of the cpu controller.
std::optional<fs::path> own_cgroup(const fs::path& root, bool v2) {
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(lines, id, ':') &&
                                          std::getline(lines, controllers, ':') &&
                                          std::getline(lines, path);) {
    if (v2 ? id == "0" : lists_cpu(controllers)) return path;
  }
  return std::nullopt;
}

/// No limit is written `max` in v2 and `-1` in v1.
std::optional<double> quota_in(const fs::path& folder, bool v2) {
  double quota = 0;
  double period = 0;
  if (v2) {
    std::ifstream(folder / "cpu.max") >> quota >> period;
  } else {
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

std::size_t affinity() {
  std::vector<cpu_set_t> sets(16);  // 1,024 processors each
  const std::size_t bytes = sets.size() * sizeof(cpu_set_t);
  if (::sched_getaffinity(0, bytes, sets.data()) != 0) throw_system_error("count the cores");
  return static_cast<std::size_t>(CPU_COUNT_S(bytes, sets.data()));
}

}  // namespace

std::optional<double> cpu_quota(const fs::path& root) {
  std::optional<double> tightest;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    // id parent device root mount-point options [tags] - type source super-options
    std::istringstream stream(line);
    const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
    const auto dash = std::ranges::find(words, "-");
    if (words.size() < 10 || words.end() - dash < 4) continue;
    const bool v2 = dash[1] == "cgroup2";
    if (!v2 && (dash[1] != "cgroup" || !lists_cpu(dash[3]))) continue;
    const auto cgroup = own_cgroup(root, v2);
    if (!cgroup) continue;

    // A container sees only its own part of the hierarchy, mounted as if it were the whole.
    fs::path folder = root / fs::path(words[4]).relative_path();
    for (const auto& name : "." / cgroup->lexically_relative(words[3])) {
      if (name == "..") break;
      folder /= name;
      const auto quota = quota_in(folder, v2);
      if (quota && (!tightest || *quota < *tightest)) tightest = quota;
    }
  }
  return tightest;
}

std::size_t granted_cores(const fs::path& root) {
  const auto quota = cpu_quota(root);
  return quota ? std::min(affinity(), static_cast<std::size_t>(std::ceil(*quota))) : affinity();
}

}  // namespace hepherd
