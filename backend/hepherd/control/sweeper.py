"""Frees the storage from a thread of its own, so that a slow disk never delays scheduling."""

import logging
import threading
import time
from datetime import datetime

from hepherd.services import retention
from hepherd.services.database import UnavailableError
from hepherd.services.deployment import Deployment

_QUICK_SECONDS = 10.0
_THOROUGH_SECONDS = 3600.0

_log = logging.getLogger(__name__)


class Sweeper:
    """A quick sweep looks at jobs that have just become due; a thorough one at all the storage."""

    def __init__(self, deployment: Deployment, keep_seconds: float | None) -> None:
        self._deployment = deployment
        self._keep_seconds = keep_seconds
        self._since: datetime | None = None

    def start(self) -> None:
        """It ends with the process, at whatever point: the next one takes up what is left."""
        threading.Thread(target=self._run, name="sweeper", daemon=True).start()

    def sweep(self, *, thorough: bool) -> None:
        deployment, keep_seconds = self._deployment, self._keep_seconds
        deployment.database.check_ready()
        self._since = retention.free_leftovers(deployment, None if thorough else self._since)
        if keep_seconds is None:
            return
        retention.purge_jobs(deployment, keep_seconds)
        if thorough:
            retention.finish_purges(deployment)
            retention.purge_uploads(deployment, keep_seconds)

    def _run(self) -> None:
        thorough_seconds = _THOROUGH_SECONDS
        if self._keep_seconds is not None:
            thorough_seconds = min(thorough_seconds, max(self._keep_seconds / 4, 1))
        thorough_at = time.monotonic()
        while True:
            try:
                thorough = time.monotonic() >= thorough_at
                self.sweep(thorough=thorough)
                if thorough:
                    thorough_at = time.monotonic() + thorough_seconds
            except UnavailableError as error:
                _log.warning("no sweep: %s", error.message)
            except Exception:
                _log.exception("a sweep failed; the next one tries again")
            time.sleep(min(_QUICK_SECONDS, thorough_seconds))
