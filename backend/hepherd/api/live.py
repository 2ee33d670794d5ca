"""The stream of server-sent events that keeps a page up to date.

Each stream reads the database for itself, so any API can serve one, and a client that connects
again has missed nothing.
"""

from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

import anyio
from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import Field

from hepherd.api import access
from hepherd.api.inputs import Deployed
from hepherd.domain.errors import HepherdError
from hepherd.domain.heartbeat import HEARTBEAT_SECONDS
from hepherd.domain.records import LiveUpdate
from hepherd.domain.states import JobState
from hepherd.services import listing
from hepherd.services.deployment import Deployment

router = APIRouter(tags=["jobs"])

_EVENTS = "text/event-stream"
_JobId = Annotated[str, Field(pattern="^[0-9a-f]{1,64}$")]


@router.get("/live", response_model=LiveUpdate, responses={200: {"content": {_EVENTS: {}}}})
async def follow_jobs(
    deployment: Deployed,
    caller: access.Reader,
    request: Request,
    job: Annotated[list[_JobId] | None, Query(max_length=100)] = None,
) -> LiveUpdate | Response:
    """With `Accept: text/event-stream`, an update each second; otherwise only the first."""
    first = await run_in_threadpool(listing.present, deployment, caller, job or [])
    if _EVENTS not in request.headers.get("accept", ""):
        return first
    events = _events(request, deployment, job or [], first)
    # That header keeps nginx from holding the events back.
    return StreamingResponse(events, media_type=_EVENTS, headers={"X-Accel-Buffering": "no"})


async def _events(
    request: Request, deployment: Deployment, job_ids: list[str], present: LiveUpdate
) -> AsyncIterator[str]:
    """Ends when the caller's token does, or the database is away."""
    before = present.model_copy(update={"jobs": []})
    with suppress(HepherdError):
        while not request.app.state.is_stopping():
            known = {job.id: job for job in before.jobs if job.state is not JobState.RUNNING}
            news = [job for job in present.jobs if known.get(job.id) != job]
            yield f"data: {present.model_copy(update={'jobs': news}).model_dump_json()}\n\n"
            await anyio.sleep(HEARTBEAT_SECONDS)
            caller = await access.reader_now(request)
            before, present = (
                present,
                await run_in_threadpool(listing.present, deployment, caller, job_ids),
            )
