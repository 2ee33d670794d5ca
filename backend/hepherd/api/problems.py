"""Turns every error into RFC 9457 problem details."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from hepherd.domain.errors import BadJobError, HepherdError
from hepherd.domain.records import Problem
from hepherd.domain.refusals import (
    ConflictError,
    ForbiddenError,
    NotFoundError,
    UnauthenticatedError,
)
from hepherd.services.database import UnavailableError

MEDIA_TYPE = "application/problem+json"
DOCUMENTED: dict[int | str, dict[str, Any]] = {
    "default": {
        "model": Problem,
        "description": "Problem details",
        "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
    }
}
_STATUS: dict[type[HepherdError], int] = {
    UnauthenticatedError: 401,
    ForbiddenError: 403,
    NotFoundError: 404,
    ConflictError: 409,
    BadJobError: 422,
    UnavailableError: 503,
}


def install(app: FastAPI) -> None:
    # Starlette re-raises, and so logs, only what reaches the handler of `Exception`.
    for kind in (*_STATUS, HTTPException, RequestValidationError, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _respond)


async def _respond(request: Request, error: Exception) -> Response:
    match error:
        case HepherdError() if status := _STATUS.get(type(error)):
            headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
            return _problem(status, error.code, error.message, getattr(error, "place", ""), headers)
        case RequestValidationError():
            first = error.errors()[0]
            place = ".".join(part for part in first["loc"] if isinstance(part, str))
            place = place.removeprefix("query.").removeprefix("header.")
            return _problem(422, "bad_value", f"{place}: {first['msg']}.", place)
        case HTTPException():
            name = HTTPStatus(error.status_code).name.lower()
            detail = f"{request.method} {request.scope['path'][:200]}: {error.detail}. See /docs."
            return _problem(error.status_code, name, detail, headers=error.headers)
        case ClientDisconnect():
            return _problem(400, "bad_request", "the request was cut short.")
        case _:
            return _problem(500, "internal_error", "the service failed; its log says why.")


def _problem(
    status: int, code: str, detail: str, place: str = "", headers: Mapping[str, str] | None = None
) -> Response:
    problem = Problem(
        title=HTTPStatus(status).phrase,
        status=status,
        code=code,
        detail=detail.encode(errors="backslashreplace").decode(),
        place=place or None,
    )
    return Response(json.dumps(problem.model_dump(exclude_none=True)), status, headers, MEDIA_TYPE)
