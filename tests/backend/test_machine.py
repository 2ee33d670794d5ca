import os

import psutil
import pytest

from hepherd.node.machine import granted_cores, granted_memory_bytes

V2 = {
    "proc/self/cgroup": "0::/batch/job\n",
    "sys/fs/cgroup/batch/cpu.max": "150000 100000\n",
    "sys/fs/cgroup/batch/job/cpu.max": "max 100000\n",
    "sys/fs/cgroup/batch/memory.max": "max\n",
    "sys/fs/cgroup/batch/job/memory.max": "5000000\n",
}
V1 = {
    "proc/self/cgroup": "4:cpu,cpuacct:/job\n3:memory:/job\n",
    "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "-1\n",
    "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n",
    "sys/fs/cgroup/cpu/job/cpu.cfs_quota_us": "50000\n",
    "sys/fs/cgroup/cpu/job/cpu.cfs_period_us": "100000\n",
    "sys/fs/cgroup/memory/memory.limit_in_bytes": "5000000\n",
}


@pytest.mark.parametrize("files", [V1, V2], ids=["v1", "v2"])
def test_a_node_offers_no_more_than_its_cgroups_allow(tmp_path, files):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    assert (granted_cores(tmp_path), granted_memory_bytes(tmp_path)) == (1, 5_000_000)


def test_without_cgroups_a_node_offers_the_machine(tmp_path):
    assert granted_cores(tmp_path) == len(os.sched_getaffinity(0))
    assert granted_memory_bytes(tmp_path) == psutil.virtual_memory().total
