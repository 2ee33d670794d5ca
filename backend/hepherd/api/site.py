"""How the service is reached, and its browsers' cookies."""

import hashlib
import hmac
import re
import time
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Request, Response

from hepherd.domain.refusals import ForbiddenError
from hepherd.domain.tokens import LOGIN_SECONDS
from hepherd.services.accounts import WaysIn
from hepherd.services.oidc import Provider


@dataclass(frozen=True, repr=False)
class Tokens:
    """Those in the server's files: the first admin's and the nodes'. Either may be empty."""

    user: str = ""
    node: str = ""

    @property
    def cookie_name(self) -> str:
        """Browsers share cookies between a host's ports, so each service has its own name."""
        return f"hepherd_{self._sign('name')[:8]}"

    def signed(self, cookie: str) -> bool:
        """Whether it is a live cookie of format 1: an expiry that the admin's token has signed.

        None is issued, as it cannot be revoked, but browsers hold them across an upgrade.
        """
        match = re.fullmatch(r"(1\.([0-9]{1,12}))\.(.*)", cookie)
        if match is None or not self.user:
            return False
        return same_secret(match[3], self._sign(match[1])) and int(match[2]) > time.time()

    def _sign(self, text: str) -> str:
        return hmac.new(self.user.encode(), text.encode(), hashlib.sha256).hexdigest()


@dataclass(frozen=True)
class Site:
    tokens: Tokens
    public_url: str | None
    oidc: Provider | None
    is_https: bool

    @property
    def ways_in(self) -> WaysIn:
        return WaysIn(bool(self.tokens.user), self.oidc.settings.issuer if self.oidc else None)

    def set_session(self, response: Response, secret: str) -> None:
        """An empty `secret` removes the cookie."""
        response.set_cookie(
            self.tokens.cookie_name,
            secret,
            max_age=LOGIN_SECONDS if secret else 0,
            httponly=True,
            samesite="strict",
            secure=self.is_https,
        )


async def site_of(request: Request) -> Site:
    state = request.app.state
    # Anyone can send that header, but only makes their own cookie stricter by it.
    schemes = [request.scope["scheme"], request.headers.get("x-forwarded-proto")]
    is_https = "https" in schemes or (state.public_url or "").startswith("https:")
    return Site(state.tokens, state.public_url, state.oidc, is_https)


ThisSite = Annotated[Site, Depends(site_of)]


def same_secret(given: str, expected: str) -> bool:
    return bool(expected) and hmac.compare_digest(given.encode(), expected.encode())


def on_this_site(page: str) -> str:
    """`page` if it cannot lead to another site, else the first page."""
    return page if re.fullmatch(r"/(?!/)[^\\\x00-\x20\x7f]{0,1000}", page) else "/"


def require_own_page(request: Request) -> None:
    """SameSite is not enough: a page on another port of this host is the same site."""
    if not _from_own_page(request):
        message = "a login cookie is given and changes things only from the dashboard's own pages."
        raise ForbiddenError("cross_origin", message)


def _from_own_page(request: Request) -> bool:
    if site := request.headers.get("sec-fetch-site"):
        return site == "same-origin"
    origin = request.headers.get("origin", "")
    if origin == request.app.state.public_url:
        return True
    try:
        return urlsplit(origin).netloc == request.headers.get("host")
    except ValueError:
        return False
