"""Outlasts an outage of the service."""

import logging
import time
from collections.abc import Callable

from hepherd.client.connection import UnreachableError

SHORT_SECONDS = 30.0  # for a call that someone waits for
LONG_SECONDS = 300.0  # while a job is being followed

_log = logging.getLogger(__name__)


def patiently[T](call: Callable[[], T], seconds: float = SHORT_SECONDS) -> T:
    """Repeats `call`, which must be safe to repeat, for so long after it first fails."""
    deadline, pause_seconds = None, 0.1
    while True:
        try:
            return call()
        except UnreachableError as error:
            if deadline is None:
                deadline = time.monotonic() + seconds
                said = "".join(filter(str.isprintable, error.message))
                _log.warning("%s Trying again for %g s.", said, seconds)
            if time.monotonic() >= deadline:
                raise
        time.sleep(pause_seconds)
        pause_seconds = min(2 * pause_seconds, 2)
