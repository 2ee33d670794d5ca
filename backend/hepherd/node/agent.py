"""Keeps what runs on this node equal to what the API says should run."""

import logging
import time
from collections.abc import Callable
from math import inf

from hepherd.alarm import Alarm
from hepherd.client.connection import RequestError, UnreachableError
from hepherd.domain.heartbeat import HEARTBEAT_SECONDS, Assignment, AttemptReport, Orders
from hepherd.domain.telemetry import Failure
from hepherd.node import lease
from hepherd.node.attempt import Attempt
from hepherd.node.health import Health
from hepherd.node.link import Link
from hepherd.node.metrics import JobCollector
from hepherd.node.prober import Prober

# Past this much, further attempts' samples and outcomes wait for the next heartbeat.
_HEARTBEAT_BYTES = 8_000_000

_UNWANTED = Failure(code="cancelled", message="the service no longer wanted this attempt.")

_log = logging.getLogger(__name__)


class Agent:
    def __init__(
        self,
        link: Link,
        start: Callable[[Assignment], Attempt],
        prober: Prober,
        metrics: JobCollector,
        alarm: Alarm,
    ) -> None:
        self._link = link
        self._start = start
        self._prober = prober
        self._metrics = metrics
        self._alarm = alarm
        self._health = Health()
        self._busy_at = time.monotonic()
        self._attempts: dict[tuple[str, int], Attempt] = {}
        self._lease = lease.Lease(
            lambda: self._stop_all("node_lost", "lost touch with the service")
        )

    def run(self, idle_seconds: float = inf) -> None:
        """Until it is stopped, refused, or idle for so long. Its jobs stop in any case."""
        try:
            while not self._alarm.stopping:
                if (orders := self._beat()) is not None:
                    self._obey(orders)
                self._metrics.forget_ended()
                if not self._attempts and time.monotonic() > self._busy_at + idle_seconds:
                    _log.info("had no job for %g s, and leaves", idle_seconds)
                    break
                self._alarm.sleep(HEARTBEAT_SECONDS)
        finally:
            self._stop_all("node_stopped", "was stopped")
            self._prober.obey([])
            for attempt in self._attempts.values():
                attempt.join()
        if self._link.has_joined:
            try:
                self._beat(leaving=True)
            except RequestError as error:
                _log.warning("could not sign off: %s", error.message)

    def _beat(self, *, leaving: bool = False) -> Orders | None:
        """None if no API answers."""
        for _ in range(self._link.server_count):
            reports, asked_at = self._reports(), lease.now()
            for report in reports:
                self._health.see(report)
                if report.started_at is not None:  # a node that can start nothing is idle
                    self._busy_at = time.monotonic()
            try:
                orders = self._link.beat(
                    reports, self._prober.answers(), self._health.fault, leaving
                )
            except UnreachableError as error:
                _log.warning("%s", error.message)
                continue
            self._lease.renew(asked_at, orders.lease_seconds)
            for report in reports:
                key = (report.job_id, report.number)
                self._attempts[key].progress.acknowledge(report)
                if report.outcome is not None:
                    del self._attempts[key]
            return orders
        return None

    def _reports(self) -> list[AttemptReport]:
        reports, size_bytes = [], 0
        for attempt in self._attempts.values():
            report = attempt.progress.report()
            if size_bytes > _HEARTBEAT_BYTES:
                report = report.model_copy(update={"samples": {}, "preview": None, "outcome": None})
            size_bytes += len(report.model_dump_json())
            reports.append(report)
        return reports

    def _obey(self, orders: Orders) -> None:
        self._prober.obey(orders.probes)
        wanted = {(assignment.job_id, assignment.number): assignment for assignment in orders.run}
        for key in self._attempts.keys() - wanted.keys():
            self._attempts[key].stop(_UNWANTED)
        for key, assignment in wanted.items():
            if key in self._attempts:
                self._attempts[key].renew(assignment)
            elif self._lease.holds:
                self._attempts[key] = self._start(assignment)
                self._metrics.watch(self._attempts[key])

    def _stop_all(self, code: str, what_happened: str) -> None:
        message = f"node '{self._link.name}' {what_happened} while the job ran."
        for attempt in self._attempts.copy().values():  # the lease's thread calls this too
            attempt.stop(Failure(code=code, message=message))
