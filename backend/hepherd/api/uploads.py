"""Routes for the files that users send with their jobs. No body is read before access is given."""

from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from typing import Annotated, Any

from fastapi import APIRouter, Path, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from pydantic import ValidationError

from hepherd.api import access, problems
from hepherd.api.inputs import TAKES_BYTES, Deployed, takes
from hepherd.domain.callers import Caller
from hepherd.domain.records import Problem
from hepherd.domain.uploads import (
    MAX_MANIFEST_BYTES,
    SHA256_PATTERN,
    Manifest,
    TooLargeError,
    Upload,
    UploadedFile,
    UploadFile,
    UploadSpace,
)
from hepherd.domain.validation import explain
from hepherd.services import uploads
from hepherd.services.deployment import Deployment


class _LimitedRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def refuse_past_limits(request: Request) -> Response:
            try:
                return await handle(request)
            except TooLargeError as error:
                problem = Problem(
                    title="Content Too Large", status=413, code=error.code, detail=error.message
                )
                body = problem.model_dump_json(exclude_none=True)
                return Response(body, 413, media_type=problems.MEDIA_TYPE)

        return refuse_past_limits


router = APIRouter(prefix="/uploads", tags=["uploads"], route_class=_LimitedRoute)


def _manifest_schema() -> dict[str, Any]:
    """With no `$ref`, which would start at the root of the OpenAPI document."""
    schema = Manifest.model_json_schema()
    schema["properties"]["files"]["items"] = schema.pop("$defs")[UploadFile.__name__]
    return schema


@router.get("")
def get_upload_space(deployment: Deployed, caller: access.User) -> UploadSpace:
    return uploads.space(deployment, caller)


@router.delete("")
def clear_uploads(deployment: Deployed, caller: access.User) -> UploadSpace:
    """Removes the caller's uploads, but for those that a queued or running job names."""
    return uploads.clear(deployment, caller)


@router.post("", openapi_extra=takes("application/json", _manifest_schema()))
async def create_upload(deployment: Deployed, caller: access.User, request: Request) -> Upload:
    """Makes a folder of files. Send the contents that are `missing`, then repeat the call."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_MANIFEST_BYTES:
            raise TooLargeError("too_many_files", "a list of files may hold at most 4 MB.")
    return await run_in_threadpool(lambda: uploads.create(deployment, caller, _parse(body)))


@router.put("/contents/{sha256}", status_code=204, openapi_extra=TAKES_BYTES)
async def send_content(
    deployment: Deployed,
    caller: access.User,
    request: Request,
    sha256: Annotated[str, Path(pattern=SHA256_PATTERN)],
    executable: bool = False,
) -> None:
    """One file's bytes, for any upload that lists them. 413 past a limit."""
    async with _received(deployment, caller, request) as arrival:
        await run_in_threadpool(arrival.keep_content, sha256, executable)


@router.post("/files", status_code=201, openapi_extra=TAKES_BYTES)
async def upload_file(
    deployment: Deployed, caller: access.User, request: Request, name: str, executable: bool = False
) -> UploadedFile:
    """An upload of one file in one request, whose body is that file. 413 past a limit."""
    uploads.check_name(name)
    async with _received(deployment, caller, request) as arrival:
        return await run_in_threadpool(arrival.keep_file, name, executable)


@asynccontextmanager
async def _received(
    deployment: Deployment, caller: Caller, request: Request
) -> AsyncIterator[uploads.Arrival]:
    length = request.headers.get("content-length", "")
    declared_bytes = int(length) if length.isdecimal() and len(length) < 100 else None
    arrival = await run_in_threadpool(uploads.Arrival, deployment, caller, declared_bytes)
    try:
        async for chunk in request.stream():
            await run_in_threadpool(arrival.write, chunk)
        yield arrival
    finally:
        arrival.close()


def _parse(body: bytearray) -> Manifest:
    try:
        return Manifest.model_validate_json(body)
    except ValidationError as error:
        raise explain(error.errors(include_url=False)[0]) from None
