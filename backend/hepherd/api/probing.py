"""Holds a request, but no thread, until a node has answered its probe."""

import time

import anyio
from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from hepherd.services import probes
from hepherd.services.deployment import Deployment

_POLL_SECONDS = 0.1


async def await_answer[Answer: BaseModel](
    request: Request, deployment: Deployment, probe_id: str, model: type[Answer]
) -> Answer:
    deadline = time.monotonic() + probes.WAIT_SECONDS
    try:
        while time.monotonic() < deadline and not request.app.state.is_stopping():
            await anyio.sleep(_POLL_SECONDS)
            if await request.is_disconnected():
                raise ClientDisconnect
            if answer := await run_in_threadpool(probes.answer_to, deployment, probe_id, model):
                return answer
        raise probes.unanswered("no answer came in time.")
    finally:
        await run_in_threadpool(probes.withdraw, deployment, probe_id)
