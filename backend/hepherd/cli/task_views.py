"""Shows a job's tasks and attempts, where they say more than the job does."""

import sys
from collections import Counter
from collections.abc import Sequence

from hepherd.cli.tables import print_table
from hepherd.domain.records import Attempt, JobDetail, Task
from hepherd.domain.sizes import format_size
from hepherd.domain.states import TaskState

_MAX_ROWS = 40
_TELLING_FIRST = [TaskState.FAILED, TaskState.RUNNING, TaskState.PLACED, TaskState.WAITING]


def print_history(job: JobDetail, tasks: Sequence[Task], attempts: Sequence[Attempt]) -> None:
    if len(tasks) > 1:
        _print_tasks(tasks, {attempt.number: attempt.node for attempt in attempts})
    ended = [attempt for attempt in attempts if attempt.error is not None]
    if ended and not (job.terminal and len(attempts) == 1):
        _print_attempts(ended)


def _print_tasks(tasks: Sequence[Task], nodes: dict[int, str]) -> None:
    def rank(task: Task) -> int:
        return [*_TELLING_FIRST, task.state].index(task.state)

    rows = [
        (
            str(task.number),
            task.kind,
            task.state,
            "" if task.events_total is None else f"{task.events_done:,} of {task.events_total:,}",
            str(task.attempt or ""),
            task.waiting_reason or nodes.get(task.attempt or 0, ""),
        )
        for task in sorted(sorted(tasks, key=rank)[:_MAX_ROWS], key=lambda task: task.number)
    ]
    print()
    print_table(["TASK", "KIND", "STATE", "EVENTS", "ATTEMPT", "WHERE"], rows, sys.stdout)
    if len(tasks) > _MAX_ROWS:
        counts = Counter(task.state for task in tasks)
        print(f"Of {len(tasks):,} tasks: {', '.join(f'{n:,} {s}' for s, n in counts.items())}.")


def _print_attempts(attempts: Sequence[Attempt]) -> None:
    rows = [
        (
            str(attempt.number),
            str(attempt.task),
            attempt.node,
            f"{format_size(attempt.peak_memory_bytes)} of {format_size(attempt.memory_bytes)}",
            f"{attempt.error.code}: {' '.join(attempt.error.message.split())}",
        )
        for attempt in attempts[-_MAX_ROWS:]
        if attempt.error is not None
    ]
    print()
    print_table(["ATTEMPT", "TASK", "NODE", "PEAK MEMORY", "WHY IT ENDED"], rows, sys.stdout)
    if len(attempts) > _MAX_ROWS:
        print(f"And {len(attempts) - _MAX_ROWS:,} before these.")
