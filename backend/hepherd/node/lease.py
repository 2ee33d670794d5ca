"""Stops the node's jobs in time, so that none still runs when the service gives it to another."""

import threading
import time
from collections.abc import Callable
from math import inf

from hepherd.node.launcher import STOP_SECONDS

_LOOK_SECONDS = 0.25
_FENCING_SECONDS = STOP_SECONDS + 2


def now() -> float:
    """On a clock that runs on while the machine is suspended."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)


class Lease:
    """Calls `fence` while it is about to end, from a thread that no request can hold up."""

    def __init__(self, fence: Callable[[], None]) -> None:
        self._fence = fence
        self._end = -inf
        threading.Thread(target=self._watch, name="lease", daemon=True).start()

    @property
    def holds(self) -> bool:
        return now() < self._end - _FENCING_SECONDS

    def renew(self, asked_at: float, seconds: float) -> None:
        self._end = asked_at + seconds

    def _watch(self) -> None:
        while True:
            if not self.holds:
                self._fence()
            time.sleep(_LOOK_SECONDS)
