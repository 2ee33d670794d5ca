"""Routes for a job's logs."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Response

from hepherd.api import access
from hepherd.api.inputs import Cursor, Deployed
from hepherd.domain.fields import MAX_COUNT
from hepherd.domain.logs import MAX_PIECE_BYTES, LogMatches, LogPage
from hepherd.services import logs

router = APIRouter(tags=["logs"])

_BYTES = "application/octet-stream"


@router.get("/jobs/{id}/logs")
def list_logs(
    deployment: Deployed,
    caller: access.Reader,
    id: str,
    cursor: Cursor = None,
    limit: Annotated[int, Query(ge=1, le=100)] = 100,
) -> LogPage:
    """Each attempt's log files, with their sizes. 409 once retention has removed them."""
    return logs.list_logs(deployment, caller, id, int(cursor or 0), limit)


@router.get("/jobs/{id}/logs/{attempt}")
def search_logs(
    deployment: Deployed,
    caller: access.Reader,
    id: str,
    attempt: Annotated[int, Path(ge=1, le=10**9)],
    search: Annotated[str, Query(pattern=r"^[^\n]{1,200}$")] = "error",
    name: Annotated[str | None, Query(description="Only that log.")] = None,
) -> LogMatches:
    """The lines that hold a text, in any case: the first 500, of the first 64 MiB."""
    return logs.search_logs(deployment, caller, id, attempt, name, search)


@router.get(
    "/jobs/{id}/logs/{attempt}/{name}",
    response_class=Response,
    responses={200: {"content": {_BYTES: {"schema": {"type": "string", "format": "binary"}}}}},
)
def read_log(
    deployment: Deployed,
    caller: access.Reader,
    id: str,
    attempt: Annotated[int, Path(ge=1, le=10**9)],
    name: str,
    offset: Annotated[int, Query(ge=0, le=MAX_COUNT, description="In bytes.")] = 0,
    limit: Annotated[
        int, Query(ge=1, le=MAX_PIECE_BYTES, description="In bytes.")
    ] = MAX_PIECE_BYTES,
) -> Response:
    """A piece of one log; empty at its end. It may end inside a line, or a character."""
    piece = logs.read_log(deployment, caller, id, attempt, name, offset, limit)
    return Response(piece, media_type=_BYTES, headers={"Content-Disposition": "attachment"})
