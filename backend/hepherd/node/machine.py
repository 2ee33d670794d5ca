"""How much of this machine the process may use."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil


def granted_cores(root: Path = Path("/")) -> int:
    """The CPU affinity, or the cgroup's quota if that is less."""
    limits = [len(os.sched_getaffinity(0))]
    for group in _cgroups(root, "cpu"):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            if len(numbers := _limits(group, names)) == 2:
                quota, period = numbers
                limits.append(max(quota // period, 1))
    return min(limits)


def granted_memory_bytes(root: Path = Path("/")) -> int:
    """The machine's memory, or the cgroup's limit if that is less."""
    limits: list[int] = [psutil.virtual_memory().total]
    for group in _cgroups(root, "memory"):
        limits += _limits(group, ["memory.max", "memory.limit_in_bytes"])
    return min(limits)


def _cgroups(root: Path, controller: str) -> Iterator[Path]:
    """The folders, v1 or v2, of this process's cgroup and of those above it."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                mount = root / "sys/fs/cgroup" / (controller if controllers else "")
                own = Path(path.lstrip("/"))
                yield from (mount / group for group in (own, *own.parents))


def _limits(group: Path, names: list[str]) -> list[int]:
    """The numbers in these files, without `max` and `-1`, which mean no limit."""
    words: list[str] = []
    for name in names:
        with suppress(OSError):
            words += (group / name).read_text().split()
    return [int(word) for word in words if word.isdigit()]
