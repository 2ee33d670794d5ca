"""Plays jobs through the real scheduler on a cluster that exists only in numbers."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf

from hepherd.scheduling.fair_share import decayed
from hepherd.scheduling.forecast import expected_seconds_left
from hepherd.scheduling.scheduler import schedule
from hepherd.scheduling.snapshot import (
    Decisions,
    Demand,
    Labels,
    Node,
    Occupant,
    Owner,
    Size,
    Snapshot,
)


@dataclass(frozen=True)
class Arrival:
    at: float
    owner: str
    size: Size
    seconds: float  # which the scheduler is never told
    limit_seconds: float = inf
    priority: int = 0
    labels: Labels = frozenset()


@dataclass
class Outcome:
    finished_at: dict[int, float] = field(default_factory=dict)  # by the index of the job
    # For each pass: the tasks left waiting, and the core-seconds used from then until the next.
    intervals: list[tuple[int, float]] = field(default_factory=list)
    pass_seconds: list[float] = field(default_factory=list)


def simulate(
    nodes: Sequence[Node],
    owners: Mapping[str, Owner],
    jobs: Sequence[Arrival],
    pass_seconds: float,
    on_pass: Callable[[Snapshot, Decisions], None] = lambda _snapshot, _decisions: None,
    until: float = inf,
) -> Outcome:
    """A core that comes free idles until the next pass. No task reports its progress."""
    outcome, owners = Outcome(), dict(owners)
    coming = sorted(range(len(jobs)), key=lambda task: -jobs[task].at)
    left = {task: job.seconds for task, job in enumerate(jobs)}
    typical = sorted(left.values())[len(jobs) // 2] if jobs else 1
    queue: dict[int, Demand] = {}
    placed: dict[int, tuple[str, float]] = {}

    def demand(task: int) -> Demand:
        job = jobs[task]
        return Demand(
            task, job.owner, job.size, job.at, job.priority, job.labels, job.limit_seconds
        )

    def occupant(task: int, node: str, since: float) -> Occupant:
        job = jobs[task]
        end = now + expected_seconds_left(now - since, job.limit_seconds, 0, typical)
        return Occupant(task, job.owner, job.size, node, since, end, job.priority)

    def release(task: int, moment: float) -> None:
        seconds, name = moment - placed.pop(task)[1], jobs[task].owner
        usage = owners[name].usage_core_seconds + jobs[task].size.cores * seconds
        owners[name] = owners[name]._replace(usage_core_seconds=usage)
        left[task] -= seconds

    now = 0.0
    while now < until:
        while coming and jobs[coming[-1]].at <= now:
            queue[coming[-1]] = demand(coming[-1])
            coming.pop()
        occupants = [occupant(task, *where) for task, where in placed.items()]
        snapshot = Snapshot(now, nodes, occupants, list(queue.values()), dict(owners), typical)
        began = time.perf_counter()
        decisions = schedule(snapshot)
        outcome.pass_seconds.append(time.perf_counter() - began)
        on_pass(snapshot, decisions)

        for task, node in decisions.starts:
            del queue[task]
            placed[task] = node, now
        for task, _, _, hold in decisions.waits:
            if hold != queue[task].hold:
                queue[task] = queue[task]._replace(hold=hold)
        for victim in decisions.preempted:
            release(victim.task, now)
            queue[victim.task] = demand(victim.task)
        if not (placed or coming or decisions.preempted):
            break

        used, next_pass = 0.0, now + pass_seconds
        for task, (_, since) in list(placed.items()):
            end = since + left[task]
            used += jobs[task].size.cores * (min(end, next_pass) - now)
            if end <= next_pass:
                release(task, end)
                outcome.finished_at[task] = end
        outcome.intervals.append((len(queue), used))
        for name, owner in owners.items():
            usage = decayed(owner.usage_core_seconds, pass_seconds)
            owners[name] = owner._replace(usage_core_seconds=usage)
        now = next_pass
    return outcome
