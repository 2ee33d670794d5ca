"""Whether a task that did not succeed runs again, which depends on the cause alone."""

from collections.abc import Mapping
from math import inf

_GROWTH_OF_LIMIT, _GROWTH_OF_USE = 2, 1.25
# How often a task may meet each cause without getting any further. Others end it at once.
_MOST_SETBACKS: dict[str, float] = {
    "drained": inf,
    "preempted": inf,
    "scouted": inf,
    "node_stopped": inf,
    "no_storage": inf,
    "node_lost": 10,  # by then, it is likely the job that brings nodes down
    "node_error": 2,
    "fetcher_lost": 2,
    "remote_unavailable": 1,
    "out_of_memory": 4,
    "time_limit": 0,
}


def setbacks_after(before: Mapping[str, int], cause: str, progressed: bool) -> dict[str, int]:
    """Progress forgives all but memory, or a leak would be fed until it filled a node."""
    if progressed and cause != "out_of_memory":
        return {key: count for key, count in before.items() if key == "out_of_memory"}
    return {**before, cause: before.get(cause, 0) + 1}


def runs_again(setbacks: Mapping[str, int], cause: str) -> bool:
    return cause in _MOST_SETBACKS and setbacks.get(cause, 0) <= _MOST_SETBACKS[cause]


def more_memory(limit_bytes: int, used_bytes: int, most_bytes: int) -> int | None:
    """None if there is no more to be had than it has already been seen to need."""
    wanted = max(_GROWTH_OF_LIMIT * limit_bytes, int(_GROWTH_OF_USE * used_bytes))
    return min(wanted, most_bytes) if most_bytes > max(limit_bytes, used_bytes) else None
