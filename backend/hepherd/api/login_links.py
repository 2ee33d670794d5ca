"""The logins that a browser is led through: the admin's link, and OIDC."""

import re
import secrets
from urllib.parse import quote, unquote, urlencode

from fastapi import APIRouter, Depends, Request
from fastapi.responses import RedirectResponse

from hepherd.api import access
from hepherd.api.inputs import Deployed
from hepherd.api.logins import note_login
from hepherd.api.site import Site, ThisSite, on_this_site, same_secret
from hepherd.api.trail import Noted
from hepherd.domain.refusals import NotFoundError, UnauthenticatedError
from hepherd.domain.tokens import IssuedToken
from hepherd.services import logins, oidc, throttling

OIDC_PATH = "/login/oidc"
CALLBACK_PATH = f"{OIDC_PATH}/callback"

router = APIRouter(include_in_schema=False, dependencies=[Depends(access.anyone)])

_PENDING = re.compile(r"1\.([0-9a-f]{64})\.(.*)")  # version, seed, page
_PENDING_SECONDS = 900


@router.get("/login")
def log_in_by_link(
    deployment: Deployed, site: ThisSite, noted: Noted, token: str | None = None, next: str = "/"
) -> RedirectResponse:
    """Takes no user's own token: with it, they could log another's browser in as themselves."""
    if token is None:
        return RedirectResponse(on_this_site(next), 303)
    noted.keep = True
    if not same_secret(token, site.tokens.user):
        throttling.spend(deployment.database, [throttling.for_address("link", noted.deed.address)])
        message = "this login link is not this service's: use the one that 'hepherd up' printed."
        raise UnauthenticatedError("bad_token", message)
    return _enter(site, note_login(noted, logins.with_link(deployment.database, token)), next)


@router.get(OIDC_PATH)
def start_oidc_login(
    request: Request, site: ThisSite, next: str = "/", moved: bool = False
) -> RedirectResponse:
    provider, page = _provider(site), on_this_site(next)
    public = site.public_url or ""
    if not moved and request.headers.get("host") != public.partition("://")[2]:
        # The cookie must be set for the host that the provider sends the browser back to.
        return RedirectResponse(f"{public}{OIDC_PATH}?{urlencode({'next': page, 'moved': 1})}", 303)
    seed = secrets.token_hex(32)
    response = RedirectResponse(provider.authorization_url(seed), 303)
    response.set_cookie(
        _pending_cookie(site),
        f"1.{seed}.{quote(page, safe='')}",
        max_age=_PENDING_SECONDS,
        path=OIDC_PATH,
        httponly=True,
        samesite="lax",  # it has to come back from the provider's site
        secure=site.is_https,
    )
    return response


@router.get(CALLBACK_PATH)
def log_in_by_oidc(
    deployment: Deployed,
    request: Request,
    site: ThisSite,
    noted: Noted,
    state: str = "",
    code: str = "",
) -> RedirectResponse:
    provider, database = _provider(site), deployment.database
    pending = _PENDING.fullmatch(request.cookies.get(_pending_cookie(site), ""))
    if pending is None or not same_secret(state, oidc.state_of(pending[1])):
        message = "this login took too long, or began in another browser: start again."
        raise UnauthenticatedError("oidc_state", message)
    noted.keep = True
    allowances = [throttling.for_address("oidc", noted.deed.address)]
    throttling.spend(database, allowances)
    if not code:
        raise UnauthenticatedError("oidc_refused", f"{provider.settings.label} did not log you in.")
    person = provider.identify(pending[1], code)
    issued = logins.with_oidc(database, person, provider.settings.new_role, noted.deed)
    throttling.refund(database, allowances)
    response = _enter(site, note_login(noted, issued), unquote(pending[2]))
    response.delete_cookie(_pending_cookie(site), path=OIDC_PATH)
    return response


def _enter(site: Site, session: IssuedToken, page: str) -> RedirectResponse:
    response = RedirectResponse(on_this_site(page), 303)
    site.set_session(response, session.token)
    return response


def _provider(site: Site) -> oidc.Provider:
    if site.oidc is None:
        raise NotFoundError("no_oidc", "this service has no OIDC provider: use a password.")
    return site.oidc


def _pending_cookie(site: Site) -> str:
    return f"{site.tokens.cookie_name}_oidc"
