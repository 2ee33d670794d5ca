"""Turns every error into RFC 9457 problem details."""

import html
import json
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from hepherd.api import trail
from hepherd.domain.errors import BadJobError, HepherdError
from hepherd.domain.records import Problem
from hepherd.domain.refusals import (
    ConflictError,
    ForbiddenError,
    NotFoundError,
    ThrottledError,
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
    ThrottledError: 429,
    UnavailableError: 503,
}
_FAILED_LOGIN = (
    '<!doctype html><html lang="en"><meta charset="utf-8"><title>Not logged in</title>'
    '<meta name="color-scheme" content="light dark">'
    '<body style="font-family: sans-serif; max-width: 36em; margin: 4em auto">'
    '<h1>Not logged in</h1><p>{}</p><p><a href="/">Back to the login page</a></p>'
)


def install(app: FastAPI) -> None:
    # Starlette re-raises, and so logs, only what reaches the handler of `Exception`.
    for kind in (*_STATUS, HTTPException, RequestValidationError, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _respond)


async def _respond(request: Request, error: Exception) -> Response:
    problem = _explain(request, error)
    trail.draft_of(request).deed.code = problem.code
    headers = dict(error.headers or {}) if isinstance(error, HTTPException) else {}
    if problem.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    if isinstance(error, ThrottledError):
        headers["Retry-After"] = str(error.retry_seconds)
    is_page = "text/html" in request.headers.get("accept", "")
    if is_page and request.scope["path"].startswith("/login"):
        sentence = html.escape(problem.detail[:1].upper() + problem.detail[1:])
        return HTMLResponse(_FAILED_LOGIN.format(sentence), problem.status, headers)
    body = json.dumps(problem.model_dump(exclude_none=True))
    return Response(body, problem.status, headers, MEDIA_TYPE)


def _explain(request: Request, error: Exception) -> Problem:
    match error:
        case HepherdError() if status := _STATUS.get(type(error)):
            return _problem(status, error.code, error.message, getattr(error, "place", ""))
        case RequestValidationError():
            first = error.errors()[0]
            source, *within = (part for part in first["loc"] if isinstance(part, str))
            place = ".".join(within)[:200] or source
            return _problem(422, "bad_value", f"{place}: {first['msg']}.", place)
        case HTTPException():
            name = HTTPStatus(error.status_code).name.lower()
            detail = f"{request.method} {request.scope['path'][:200]}: {error.detail}. See /docs."
            return _problem(error.status_code, name, detail)
        case ClientDisconnect():
            return _problem(400, "bad_request", "the request was cut short.")
        case _:
            return _problem(500, "internal_error", "the service failed; its log says why.")


def _problem(status: int, code: str, detail: str, place: str = "") -> Problem:
    return Problem(
        title=HTTPStatus(status).phrase,
        status=status,
        code=code,
        detail=detail.encode(errors="backslashreplace").decode(),
        place=place or None,
    )
