"""Keeps a node that cannot start jobs from failing the whole queue, one after another."""

import logging
import time

from hepherd.domain.heartbeat import MAX_FAULT_CHARACTERS, AttemptReport

_NODE_S_FAULTS = ("node_error", "no_storage")
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 10.0, 300.0

_log = logging.getLogger(__name__)


class Health:
    """After a pause the next attempt is a trial: it doubles the pause, or clears it."""

    def __init__(self) -> None:
        self._cause: str | None = None
        self._paused_until = self._pause_seconds = 0.0

    @property
    def fault(self) -> str | None:
        return self._cause if time.monotonic() < self._paused_until else None

    def see(self, report: AttemptReport) -> None:
        error = report.outcome.error if report.outcome else None
        if report.started_at is not None:
            if report.outcome is not None:
                self._pause_seconds = 0.0
        elif error is not None and error.code in _NODE_S_FAULTS and self.fault is None:
            longer = max(2 * self._pause_seconds, _FIRST_PAUSE_SECONDS)
            self._pause_seconds = min(longer, _LONGEST_PAUSE_SECONDS)
            self._paused_until = time.monotonic() + self._pause_seconds
            self._cause = "".join(filter(str.isprintable, error.message))[:MAX_FAULT_CHARACTERS]
            _log.error("takes no job for %g s: %a", self._pause_seconds, self._cause)
