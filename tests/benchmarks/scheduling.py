"""The scheduler on a simulated cluster of 1,000 nodes, with 100,000 jobs queued at the start."""

import random
from math import inf
from statistics import median

from benchmarks.case import Row, Setting
from benchmarks.simulation import Arrival, simulate
from hepherd.scheduling.snapshot import Node, Owner, Size

NODES, JOBS, OWNERS = 1000, 100_000, 40
PASS_SECONDS = 60
GIB = 2**30
GPU = frozenset({("gpu", "yes")})
# Each with its weight.
NODE_SIZES = {Size(16, 64 * GIB): 3, Size(32, 96 * GIB): 5, Size(64, 256 * GIB): 2}
JOB_CORES = {1: 35, 2: 15, 4: 15, 6: 3, 8: 20, 12: 2, 16: 7, 32: 2.5, 64: 0.5}


def big_cluster(setting: Setting, _repeats: int) -> list[Row]:
    dice = random.Random(1)
    nodes = [
        Node(f"n{index}", _one_of(dice, NODE_SIZES), GPU if index % 20 == 0 else frozenset())
        for index in range(max(20, round(NODES * setting.scale)))
    ]
    owners = {f"u{n}": Owner(share=dice.choice([1, 1, 2]), max_priority=1) for n in range(OWNERS)}
    jobs = [_job(dice, list(owners)) for _ in range(max(2000, round(JOBS * setting.scale)))]
    outcome = simulate(nodes, owners, jobs, PASS_SECONDS)
    assert len(outcome.finished_at) == len(jobs)

    cores = sum(node.total.cores for node in nodes)
    backlog = [used for waiting, used in outcome.intervals if waiting >= len(nodes)]
    booked = 100 * sum(backlog) / (len(backlog) * PASS_SECONDS * cores)
    hours = len(backlog) * PASS_SECONDS / 3600
    cluster = f"{len(nodes):,} nodes, {cores:,} cores, {len(jobs):,} jobs"
    times = outcome.pass_seconds
    passes = f"of {len(times):,} passes; the median is {median(times):.2f} s"
    return [
        Row("Cores booked under backlog", booked, 95, "%", f"{cluster}; {hours:.1f} h", "at least"),
        Row("The slowest pass", max(times), 1, " s", passes),
    ]


def _job(dice: random.Random, owners: list[str]) -> Arrival:
    """A tenth come later, some of them with a priority that pre-empts."""
    cores = _one_of(dice, JOB_CORES)
    seconds = min(dice.lognormvariate(8, 0.9), 86400)  # the median is 50 minutes
    is_late = dice.random() < 0.1
    return Arrival(
        at=dice.uniform(0, 12 * 3600) if is_late else 0,
        owner=owners[int(len(owners) * dice.random() ** 2)],
        size=Size(cores, int(cores * dice.uniform(0.5, 3.5) * GIB)),
        seconds=seconds,
        limit_seconds=seconds * dice.uniform(1.1, 4) if dice.random() < 0.6 else inf,
        priority=int(is_late and dice.random() < 0.1),
        labels=GPU if cores <= 8 and dice.random() < 0.03 else frozenset(),
    )


def _one_of[T](dice: random.Random, weights: dict[T, float]) -> T:
    return dice.choices(list(weights), list(weights.values()))[0]
