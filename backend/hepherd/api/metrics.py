"""The service's own Prometheus series."""

import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from fastapi import APIRouter, Depends, Response
from prometheus_client import CONTENT_TYPE_LATEST, Histogram, generate_latest
from prometheus_client.core import Metric
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hepherd.api import access
from hepherd.api.inputs import Deployed
from hepherd.services import figures
from hepherd.services.database import UnavailableError

router = APIRouter(include_in_schema=False, dependencies=[Depends(access.nodes)])

_LATENCY = Histogram(
    "hepherd_api_request_seconds",
    "From a request to the start of its answer.",
    ["route", "status"],
    buckets=(0.005, 0.02, 0.1, 0.5, 2, 10),
    registry=None,
)


class TimeRequests:
    """A route is labelled by its name, never by the path, which the caller chooses."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began = time.monotonic()

        def observe(status: int) -> None:
            route = getattr(scope.get("route"), "name", "unknown")
            _LATENCY.labels(route, f"{status // 100}xx").observe(time.monotonic() - began)

        async def send_timed(message: Message) -> None:
            if message["type"] == "http.response.start":
                observe(message["status"])
            await send(message)

        try:
            await self._app(scope, receive, send_timed)
        except Exception:  # its answer is sent from further out
            observe(500)
            raise


@dataclass(frozen=True)
class _Measured(Collector):
    families: list[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.families


@router.get("/metrics")
def get_metrics(deployment: Deployed) -> Response:
    families = list(_LATENCY.collect())
    with suppress(UnavailableError):  # the latencies matter most just then
        families += figures.measure(deployment.database)
    return Response(generate_latest(_Measured(families)), media_type=CONTENT_TYPE_LATEST)
