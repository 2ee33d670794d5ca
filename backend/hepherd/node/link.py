"""The node's side of the heartbeats, through whichever of the APIs answers."""

import logging
from collections import deque
from collections.abc import Mapping, Sequence
from itertools import count

from hepherd.client.connection import Connection, RequestError, UnreachableError
from hepherd.domain.heartbeat import Admission, AttemptReport, Heartbeat, Orders, Registration
from hepherd.domain.telemetry import Finished

REQUEST_SECONDS = 4.0

_log = logging.getLogger(__name__)


class Link:
    def __init__(self, connections: Sequence[Connection], identity: Registration) -> None:
        self.name = identity.name
        self.server_count = len(connections)
        self._connections = deque(connections)
        self._identity = identity
        self._sequence = count(1)
        self._epoch: int | None = None
        self._unanswered_registrations = 0

    @property
    def has_joined(self) -> bool:
        return self._epoch is not None

    def beat(
        self,
        reports: list[AttemptReport],
        answers: Mapping[str, Finished],
        fault: str | None,
        leaving: bool,
    ) -> Orders:
        """After an `UnreachableError`, the next call goes to the next API."""
        try:
            return self._beat(self._connections[0], reports, answers, fault, leaving)
        except UnreachableError:
            self._connections.rotate(-1)
            raise
        except RequestError as error:
            if error.code != "node_replaced" or not self._unanswered_registrations:
                raise
            self._unanswered_registrations -= 1
            self._epoch = None
            message = "a slow API has taken this node's own earlier registration."
            raise UnreachableError(error.code, message) from None

    def _beat(
        self,
        connection: Connection,
        reports: list[AttemptReport],
        answers: Mapping[str, Finished],
        fault: str | None,
        leaving: bool,
    ) -> Orders:
        if self._epoch is None:
            self._epoch = self._register(connection)
        heartbeat = Heartbeat(
            name=self.name,
            epoch=self._epoch,
            sequence=next(self._sequence),
            attempts=reports,
            fault=fault,
            leaving=leaving,
            probes=dict(answers),
        )
        return connection.call(
            Orders,
            "POST",
            "/internal/heartbeats",
            content=heartbeat.model_dump_json(),
            headers={"Content-Type": "application/json"},
        )

    def _register(self, connection: Connection) -> int:
        body = self._identity.model_dump()
        try:
            admission = connection.call(Admission, "POST", "/internal/registrations", json=body)
        except UnreachableError:
            # A few, or two nodes of one name would take it from each other for long.
            self._unanswered_registrations = min(self._unanswered_registrations + 1, 3)
            raise
        _log.info("joined %s as %s", connection.url, self.name)
        return admission.epoch
