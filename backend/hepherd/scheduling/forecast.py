"""Guesses when tasks end, and when waiting ones start."""

from collections.abc import Iterable
from heapq import heapify, heappop, heappush

from hepherd.scheduling.snapshot import Occupant

# Further back in the queue, only the sum of the work ahead matters.
_PLAYED_TASKS = 2000


def expected_seconds_left(
    elapsed: float, limit: float, fraction_done: float, typical_seconds: float
) -> float:
    """From its progress; else its time limit; else as long again as it has run, or the usual."""
    if fraction_done > 0:
        left = elapsed * (1 - fraction_done) / fraction_done
    elif limit < float("inf"):
        left = limit
    else:
        left = max(elapsed, typical_seconds - elapsed)
    return max(min(left, limit - elapsed), 0)


class Forecast:
    """Plays the queue on a pool of cores, without regard to memory or to the nodes' borders."""

    def __init__(self, now: float, cores: int, occupants: Iterable[Occupant]) -> None:
        self._releases = [(max(o.expected_end, now), o.size.cores) for o in occupants]
        # A task that waits now starts no sooner than some other task ends.
        self._latest = min(self._releases, default=(now, 0))[0]
        self._releases.append((now, cores - sum(taken for _, taken in self._releases)))
        heapify(self._releases)
        self._cores = cores
        self._played = 0

    def next_start(self, cores: int, seconds: float, not_before: float = 0) -> float:
        if self._played >= _PLAYED_TASKS:
            self._latest += cores * seconds / self._cores
            return self._latest
        self._played += 1
        start, found = max(self._latest, not_before), 0
        while found < cores:
            moment, released = heappop(self._releases)
            start = max(start, moment)
            found += released
        if found > cores:
            heappush(self._releases, (moment, found - cores))
        heappush(self._releases, (start + seconds, cores))
        self._latest = max(self._latest, moment)
        return start
