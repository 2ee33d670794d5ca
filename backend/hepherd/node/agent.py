"""Keeps what runs on this node equal to what the API says should run."""

import logging
import time
from itertools import count

from hepherd.alarm import Alarm
from hepherd.client.connection import Connection, RequestError, UnreachableError
from hepherd.domain.heartbeat import HEARTBEAT_SECONDS, Admission, Heartbeat, Orders, Registration
from hepherd.domain.telemetry import Failure
from hepherd.node.attempt import STOP_SECONDS, Attempt
from hepherd.node.metrics import JobCollector

REQUEST_SECONDS = 4.0
# The longest from the last look at the lease until the runtimes are gone.
_FENCING_SECONDS = HEARTBEAT_SECONDS + REQUEST_SECONDS + STOP_SECONDS

_UNWANTED = Failure(code="cancelled", message="the service no longer wanted this attempt.")

_log = logging.getLogger(__name__)


class Agent:
    def __init__(
        self, connection: Connection, identity: Registration, metrics: JobCollector, alarm: Alarm
    ) -> None:
        self._connection = connection
        self._identity = identity
        self._metrics = metrics
        self._alarm = alarm
        self._attempts: dict[tuple[str, int], Attempt] = {}
        self._sequence = count(1)
        self._epoch: int | None = None
        self._lease_end = 0.0

    def run(self) -> None:
        """Until the alarm stops it or the API refuses the node; its jobs stop either way."""
        try:
            while not self._alarm.stopping:
                try:
                    self._obey(self._beat())
                except UnreachableError as error:
                    _log.warning("%s", error.message)
                    if time.monotonic() > self._lease_end - _FENCING_SECONDS:
                        self._stop_all("node_lost", "lost touch with the service")
                self._metrics.forget_ended()
                self._alarm.sleep(HEARTBEAT_SECONDS)
        finally:
            self._stop_all("node_stopped", "was stopped")
            for attempt in self._attempts.values():
                attempt.join()
        if self._epoch is not None:
            try:
                self._beat(leaving=True)
            except RequestError as error:
                _log.warning("could not sign off: %s", error.message)

    def _beat(self, *, leaving: bool = False) -> Orders:
        if self._epoch is None:
            self._epoch = self._connection.call(
                Admission, "POST", "/internal/registrations", json=self._identity.model_dump()
            ).epoch
            _log.info("joined %s as %s", self._connection.url, self._identity.name)
        heartbeat = Heartbeat(
            name=self._identity.name,
            epoch=self._epoch,
            sequence=next(self._sequence),
            attempts=[attempt.report() for attempt in self._attempts.values()],
            leaving=leaving,
        )
        sent_at = time.monotonic()
        orders = self._connection.call(
            Orders, "POST", "/internal/heartbeats", content=heartbeat.model_dump_json()
        )
        self._lease_end = sent_at + orders.lease_seconds
        for report in heartbeat.attempts:
            key = (report.job_id, report.number)
            self._attempts[key].acknowledge(report)
            if report.outcome is not None:
                del self._attempts[key]
        return orders

    def _obey(self, orders: Orders) -> None:
        wanted = {(assignment.job_id, assignment.number): assignment for assignment in orders.run}
        for key in self._attempts.keys() - wanted.keys():
            self._attempts[key].stop(_UNWANTED)
        for key, assignment in wanted.items():
            if key not in self._attempts:
                self._attempts[key] = Attempt(assignment, self._alarm.ring)
                self._metrics.watch(self._attempts[key])

    def _stop_all(self, code: str, what_happened: str) -> None:
        name = self._identity.name
        message = f"node '{name}' {what_happened} while the job ran."
        for attempt in self._attempts.values():
            attempt.stop(Failure(code=code, message=message))
