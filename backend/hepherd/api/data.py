"""Routes for the folders and files that jobs may read."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool

from hepherd.api import access
from hepherd.api.inputs import Deployed
from hepherd.api.probing import await_answer
from hepherd.domain.data import DataFile, DataFolder
from hepherd.services import browsing, probes

router = APIRouter(prefix="/data", tags=["data"])

_PATH = r"^[^\x00]+$"


@router.get("")
def list_data(
    deployment: Deployed,
    caller: access.User,
    path: Annotated[str | None, Query(pattern=_PATH, description="Default: the roots.")] = None,
    search: Annotated[str, Query(max_length=255, description="In the name, in any case.")] = "",
) -> DataFolder:
    """The first 1,000 entries of a folder in a data root."""
    return browsing.list_folder(deployment, caller, path, search)


@router.get("/file")
async def inspect_file(
    deployment: Deployed,
    caller: access.User,
    request: Request,
    path: Annotated[str, Query(pattern=_PATH, description="In a data root, an upload, or a URL.")],
) -> DataFile:
    """Its format, events and columns, as a node reads them. 409 if no node can."""
    probe_id = await run_in_threadpool(probes.ask_about_file, deployment, caller, path)
    return await await_answer(request, deployment, probe_id, DataFile)
