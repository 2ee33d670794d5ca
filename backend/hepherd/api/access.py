"""Who may call a route. Every route depends on exactly one of the rules here."""

from fnmatch import fnmatchcase
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool

from hepherd.api import inputs, trail
from hepherd.api.site import Tokens as Tokens
from hepherd.api.site import require_own_page, same_secret
from hepherd.domain.callers import FIRST_ADMIN, Caller, Role
from hepherd.domain.refusals import ForbiddenError, UnauthenticatedError
from hepherd.services import tokens
from hepherd.services.tokens import Credential

_read_bearer = HTTPBearer(auto_error=False)
_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(_read_bearer)]


class _NodeMessage(BaseModel):
    name: str


async def anyone() -> None:
    """For routes that tell nothing about jobs, nodes or users."""


async def readers(request: Request, bearer: _Bearer) -> Caller:
    return await _caller(request, bearer, Role.VIEWER, Role.USER, Role.ADMIN)


async def users(request: Request, bearer: _Bearer) -> Caller:
    return await _caller(request, bearer, Role.USER, Role.ADMIN)


async def admins(request: Request, bearer: _Bearer) -> Caller:
    return await _caller(request, bearer, Role.ADMIN)


Reader = Annotated[Caller, Depends(readers)]
User = Annotated[Caller, Depends(users)]
Admin = Annotated[Caller, Depends(admins)]


async def reader_now(request: Request) -> Caller:
    """For a request that lasts: its token may have ended since, or its role changed."""
    return await readers(request, await _read_bearer(request))


async def nodes(request: Request, bearer: _Bearer) -> None:
    """A token that is bound to nodes sends only messages whose `name` is one of theirs."""
    credential = await _credential(request, bearer, cookie=None)
    if credential.caller is not None:
        raise _wrong_side()
    if credential.nodes and request.method not in trail.READING_METHODS:
        try:
            name = _NodeMessage.model_validate_json(await inputs.node_body(request)).name[:101]
        except ValidationError:
            name = None
        if name is None or not any(fnmatchcase(name, glob) for glob in credential.nodes):
            message = f"this token reports only as {', '.join(credential.nodes)}: see --name."
            raise ForbiddenError("wrong_node", message)


async def _caller(
    request: Request, bearer: HTTPAuthorizationCredentials | None, *roles: Role
) -> Caller:
    cookie = request.cookies.get(request.app.state.tokens.cookie_name)
    caller = (await _credential(request, bearer, cookie)).caller
    if caller is None:
        raise _wrong_side()
    if bearer is None and request.method not in trail.READING_METHODS:
        require_own_page(request)
    if caller.role not in roles:
        message = f"this needs the role {' or '.join(roles)}, and yours is {caller.role}."
        raise ForbiddenError("wrong_role", message)
    return caller


async def _credential(
    request: Request, bearer: HTTPAuthorizationCredentials | None, cookie: str | None
) -> Credential:
    """The files' tokens need no database, so metrics can be read while it is down."""
    files: Tokens = request.app.state.tokens
    secret = bearer.credentials if bearer else cookie
    if not secret:
        message = "send 'Authorization: Bearer TOKEN', or log in with a browser."
        raise UnauthenticatedError("no_token", message)
    if same_secret(secret, files.user) if bearer else files.signed(secret):
        credential = Credential(Caller(FIRST_ADMIN, Role.ADMIN))
    elif bearer and same_secret(secret, files.node):
        credential = Credential(None)
    else:
        database = request.app.state.deployment.database
        credential = await run_in_threadpool(tokens.check, database, secret, not bearer, files.user)
    draft = trail.draft_of(request)
    draft.keep = request.method not in trail.READING_METHODS
    draft.deed.actor = credential.caller.name if credential.caller else None
    draft.deed.token_id = credential.id
    return credential


def _wrong_side() -> ForbiddenError:
    return ForbiddenError("wrong_role", "users and nodes cannot call each other's routes.")
