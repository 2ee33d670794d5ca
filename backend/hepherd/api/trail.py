"""Writes the audit trail, whatever the route."""

import logging
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hepherd.services import audit

READING_METHODS = ("GET", "HEAD", "OPTIONS")

_KEY = "hepherd.trail"
_ROUTINE = ("hear_heartbeat", "parse_job_file", "check_job_file")

_log = logging.getLogger(__name__)


@dataclass
class Draft:
    """A request is recorded only if its access rule, or its login route, says to `keep` it."""

    deed: audit.Deed
    keep: bool = False


def draft_of(request: Request) -> Draft:
    draft: Draft = request.scope[_KEY]
    return draft


async def _draft(request: Request) -> Draft:
    return draft_of(request)


Noted = Annotated[Draft, Depends(_draft)]


class RecordChanges:
    """An entry is written after the answer is sent, so that the caller does not wait for it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        address = scope["client"][0] if scope.get("client") else "unknown"
        deed = audit.Deed(address, target=scope["path"])
        draft = scope[_KEY] = Draft(deed)

        async def send_noted(message: Message) -> None:
            if message["type"] == "http.response.start":
                deed.status = message["status"]
                if deed.status == 201:
                    deed.target = Headers(scope=message).get("location", deed.target)
            await send(message)

        try:
            await self._app(scope, receive, send_noted)
        finally:
            deed.action = getattr(scope.get("route"), "name", "unknown")
            # Throttled tries are left out, or a stranger could fill the disk.
            if draft.keep and deed.status != 429 and deed.action not in _ROUTINE:
                await _write(scope, deed)


async def _write(scope: Scope, deed: audit.Deed) -> None:
    try:
        await run_in_threadpool(audit.record, scope["app"].state.deployment.database, deed)
    except Exception as error:  # the answer has gone, so only the log can be told
        _log.warning("could not add to the audit trail (%s): %r", type(error).__name__, deed)
