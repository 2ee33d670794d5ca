"""Routes that log in by a password, or by a code that is approved in a browser."""

from fastapi import APIRouter, Depends, Request, Response

from hepherd.api import access
from hepherd.api.inputs import Deployed
from hepherd.api.site import ThisSite, require_own_page
from hepherd.api.trail import Draft, Noted
from hepherd.domain.accounts import Account
from hepherd.domain.tokens import (
    ApprovedLogin,
    CodeApproval,
    CodeCollection,
    CollectedLogin,
    IssuedToken,
    LoginCode,
    LoginMethods,
    NewLoginCode,
    PasswordLogin,
    TokenKind,
    TokenLogin,
)
from hepherd.services import accounts, logins

router = APIRouter(prefix="/login", tags=["login"])

_OPEN = [Depends(access.anyone)]


@router.get("/methods", dependencies=_OPEN)
async def get_login_methods(site: ThisSite) -> LoginMethods:
    return LoginMethods(oidc=site.oidc.settings.label if site.oidc else None)


@router.post("/session", dependencies=_OPEN)
def log_in_browser(
    deployment: Deployed,
    site: ThisSite,
    noted: Noted,
    request: Request,
    response: Response,
    login: PasswordLogin,
) -> Account:
    """Sets the session's cookie; only for the dashboard's own pages. 429 after too many tries."""
    require_own_page(request)
    noted.keep = True
    database = deployment.database
    issued = logins.with_password(database, login, TokenKind.SESSION, "password login", noted.deed)
    site.set_session(response, note_login(noted, issued).token)
    return accounts.get(database, issued.owner or "")


@router.post("/token", status_code=201, dependencies=_OPEN)
def log_in_terminal(deployment: Deployed, noted: Noted, login: TokenLogin) -> IssuedToken:
    """A token for 30 days. 429 after too many tries."""
    noted.keep = True
    database = deployment.database
    issued = logins.with_password(database, login, TokenKind.API, login.token_name, noted.deed)
    return note_login(noted, issued)


@router.post("/codes", status_code=201, dependencies=_OPEN)
def start_login_code(deployment: Deployed, noted: Noted, wanted: NewLoginCode) -> LoginCode:
    """Begins a terminal's login, which someone who is logged in approves within ten minutes."""
    return logins.start_code(deployment.database, wanted.token_name, noted.deed.address)


@router.post("/codes/approve")
def approve_login_code(
    deployment: Deployed, caller: access.Reader, noted: Noted, approval: CodeApproval
) -> ApprovedLogin:
    """Lets the terminal that shows this code act as the caller."""
    approved = logins.approve_code(deployment.database, caller, approval.code)
    noted.deed.detail = approved.model_dump_json()
    return approved


@router.post("/codes/collect", dependencies=_OPEN)
def log_in_by_code(deployment: Deployed, noted: Noted, asked: CodeCollection) -> CollectedLogin:
    """Ask again until there is a token. 404 once the code has expired or was collected."""
    issued = logins.collect_code(deployment.database, asked.secret)
    return CollectedLogin(token=note_login(noted, issued) if issued else None)


def note_login(draft: Draft, issued: IssuedToken) -> IssuedToken:
    draft.keep, draft.deed.actor, draft.deed.token_id = True, issued.owner, issued.id
    return issued
