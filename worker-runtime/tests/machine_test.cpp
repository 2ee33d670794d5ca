#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "process/cores.h"
#include "process/memory_limit.h"
#include "process/usage.h"

namespace hepherd {
namespace {

namespace fs = std::filesystem;

class Cgroups : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(root); }
  void write(const std::string& path, const std::string& text) const {
    fs::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text << "\n";
  }
  void mount_v2() const {
    write("proc/self/mountinfo", "30 24 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw");
  }

  fs::path root = fs::temp_directory_path() / ("hepherd-cgroups-" + std::to_string(getpid()));
};

TEST_F(Cgroups, V2TakesTheTightestQuotaOnTheWayUp) {
  mount_v2();
  write("proc/self/cgroup", "0::/batch/job/step");
  write("sys/fs/cgroup/batch/cpu.max", "800000 100000");
  write("sys/fs/cgroup/batch/job/cpu.max", "250000 100000");
  write("sys/fs/cgroup/batch/job/step/cpu.max", "max 100000");
  EXPECT_EQ(cpu_quota(root), 2.5);
}

TEST_F(Cgroups, V2InAContainerAndHalfACoreStillGetsAWorker) {
  mount_v2();
  write("proc/self/cgroup", "0::/");
  write("sys/fs/cgroup/cpu.max", "50000 100000");
  EXPECT_EQ(cpu_quota(root), 0.5);
  EXPECT_EQ(granted_cores(root), 1U);
}

TEST_F(Cgroups, V1InAContainerThatSeesOnlyItsOwnGroup) {
  write("proc/self/mountinfo",
        "35 30 0:31 /docker/ab /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n"
        "36 30 0:32 /docker/ab /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct");
  write("proc/self/cgroup", "5:cpuset:/elsewhere\n4:cpu,cpuacct:/docker/ab\n0::/");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "300000");
  EXPECT_EQ(cpu_quota(root), 3);
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1");
  EXPECT_EQ(cpu_quota(root), std::nullopt);
}

TEST(Memory, ComesFromTheRollupInBytes) {
  std::istringstream text(
      "55d0-7ffd ---p 00000000 00:00 0  [rollup]\nRss: 900 kB\nPss: 500 kB\nPss_Anon: 100 kB\n"
      "Pss_Shmem: 30 kB\nShared_Clean: 600 kB\nShared_Dirty: 200 kB\nPrivate_Clean: 40 kB\n"
      "Private_Dirty: 60 kB\nSwapPss: 7 kB\n");
  const Memory memory = parse_memory(text);
  EXPECT_EQ(memory.pss_bytes, 500 * 1024U);
  EXPECT_EQ(memory.pss_shmem_bytes, 30 * 1024U);
  EXPECT_EQ(memory.shared_bytes, 800 * 1024U);
  EXPECT_EQ(memory.private_bytes, 100 * 1024U);
}

TEST(Memory, AWorkersOwnPagesLeaveOutSharedMappingsAndWhatItInherited) {
  std::istringstream smaps(R"(7f00-7f10 rw-p 00000000 00:00 0 [heap]
Shared_Dirty:     900 kB
Private_Dirty:    100 kB
Anonymous:       1000 kB
SwapPss:            4 kB
7f20-7f30 rw-s 00000000 00:01 7 /memfd:hepherd-arena (deleted)
Shared_Dirty:       0 kB
Private_Dirty:   5000 kB
Anonymous:          0 kB
SwapPss:            0 kB
)");
  EXPECT_EQ(parse_own_bytes(smaps), 104U * 1024);
}

}  // namespace
}  // namespace hepherd
