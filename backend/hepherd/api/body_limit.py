"""Bounds every request's body, as FastAPI reads a model's before it asks who sent it."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 1_000_000
OWN_LIMIT = "hepherd.own_limit"  # set in the scope by a reader that counts for itself

_UPLOADS = "/api/v1/uploads"


class LimitBodies:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received_bytes = 0

        async def receive_limited() -> Message:
            nonlocal received_bytes
            if _has_own_limit(scope):
                return await receive()
            declared = Headers(scope=scope).get("content-length", "")
            if declared.isdecimal() and float(declared) > MAX_BODY_BYTES:
                raise _too_large()
            message = await receive()
            received_bytes += len(message.get("body", b""))
            if received_bytes > MAX_BODY_BYTES:
                raise _too_large()
            return message

        await self._app(scope, receive_limited if scope["type"] == "http" else receive, send)


def _has_own_limit(scope: Scope) -> bool:
    takes_model = getattr(scope.get("route"), "body_field", None) is not None
    return not takes_model and (OWN_LIMIT in scope or scope["path"].startswith(_UPLOADS))


def _too_large() -> HTTPException:
    return HTTPException(413, f"the body may hold at most {MAX_BODY_BYTES // 10**6} MB")
