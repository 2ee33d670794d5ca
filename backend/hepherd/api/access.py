"""Who may call a route. Every route depends on exactly one of the rules here."""

import hashlib
import hmac
import time
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from hepherd.domain.callers import FIRST_ADMIN, Caller, Role
from hepherd.domain.refusals import ForbiddenError, UnauthenticatedError

LOGIN_SECONDS = 30 * 86400
_COOKIE_VERSION = "1"


@dataclass(frozen=True, repr=False)
class Tokens:
    user: str
    node: str

    @property
    def cookie_name(self) -> str:
        """Browsers share cookies between a host's ports, so each service has its own name."""
        return f"hepherd_{self._sign('name')[:8]}"

    def cookie(self, expires: int) -> str:
        """Proves a login until `expires` (Unix time) without holding the token."""
        claim = f"{_COOKIE_VERSION}.{expires}"
        return f"{claim}.{self._sign(claim)}"

    def accepts_cookie(self, cookie: str) -> bool:
        claim, _, signature = cookie.rpartition(".")
        version, _, expires = claim.partition(".")
        signed = same_secret(signature, self._sign(claim))
        return signed and version == _COOKIE_VERSION and int(expires) > time.time()

    def _sign(self, text: str) -> str:
        return hmac.new(self.user.encode(), text.encode(), hashlib.sha256).hexdigest()


def same_secret(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())


async def _tokens(request: Request) -> Tokens:
    tokens: Tokens = request.app.state.tokens
    return tokens


ServiceTokens = Annotated[Tokens, Depends(_tokens)]
_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


async def anyone() -> None:
    """For routes that tell nothing about jobs or nodes."""


async def readers(request: Request, tokens: ServiceTokens, bearer: _Bearer) -> Caller:
    if bearer is None and tokens.accepts_cookie(request.cookies.get(tokens.cookie_name, "")):
        if request.method not in ("GET", "HEAD") and not _from_own_page(request):
            message = "a login cookie changes things only from the dashboard's own pages."
            raise ForbiddenError("cross_origin", message)
    else:
        _require(bearer, tokens.user, other=tokens.node)
    return Caller(FIRST_ADMIN, Role.ADMIN)


async def users(request: Request, tokens: ServiceTokens, bearer: _Bearer) -> Caller:
    return await readers(request, tokens, bearer)


async def admins(request: Request, tokens: ServiceTokens, bearer: _Bearer) -> Caller:
    return await readers(request, tokens, bearer)


Reader = Annotated[Caller, Depends(readers)]
User = Annotated[Caller, Depends(users)]
Admin = Annotated[Caller, Depends(admins)]


async def nodes(tokens: ServiceTokens, bearer: _Bearer) -> None:
    _require(bearer, tokens.node, other=tokens.user)


def _require(bearer: HTTPAuthorizationCredentials | None, token: str, other: str) -> None:
    if bearer is None:
        message = "send 'Authorization: Bearer TOKEN', or open the login link in a browser."
        raise UnauthenticatedError("no_token", message)
    if same_secret(bearer.credentials, token):
        return
    if same_secret(bearer.credentials, other):
        raise ForbiddenError("wrong_role", "users and nodes cannot call each other's routes.")
    message = "the token is not this service's: see client.json in its state folder."
    raise UnauthenticatedError("bad_token", message)


def _from_own_page(request: Request) -> bool:
    """SameSite is not enough: a page on another port of this host is the same site."""
    if site := request.headers.get("sec-fetch-site"):
        return site == "same-origin"
    try:
        return urlsplit(request.headers.get("origin", "")).netloc == request.headers.get("host")
    except ValueError:
        return False
