"""Routes for accounts, fair-share standings and the audit trail."""

from typing import Annotated

from fastapi import APIRouter, Path, Query

from hepherd.api import access
from hepherd.api.inputs import Cursor, Deployed, Limit
from hepherd.api.site import ThisSite
from hepherd.api.trail import Noted
from hepherd.domain.accounts import (
    USER_NAME_PATTERN,
    Account,
    AccountChange,
    AccountPage,
    AuditPage,
    NewAccount,
    PasswordChange,
    StandingPage,
)
from hepherd.services import accounts, audit

router = APIRouter(tags=["accounts"])

_Name = Annotated[str, Path(pattern=USER_NAME_PATTERN)]


@router.get("/me")
def get_me(deployment: Deployed, caller: access.Reader) -> Account:
    return accounts.get(deployment.database, caller.name)


@router.get("/standings")
def list_standings(deployment: Deployed, _caller: access.Reader) -> StandingPage:
    """What each user has had of the cluster, has now, and waits for."""
    return StandingPage(items=accounts.standings(deployment.database), next_cursor=None)


@router.get("/users")
def list_users(deployment: Deployed, _caller: access.Admin) -> AccountPage:
    return AccountPage(items=accounts.list_accounts(deployment.database), next_cursor=None)


@router.post("/users", status_code=201)
def add_user(
    deployment: Deployed, _caller: access.Admin, site: ThisSite, noted: Noted, new: NewAccount
) -> Account:
    noted.deed.detail = new.model_dump_json(exclude={"password"}, exclude_none=True)
    return accounts.add(deployment.database, site.ways_in, new)


@router.patch("/users/{name}")
def change_user(
    deployment: Deployed,
    _caller: access.Admin,
    site: ThisSite,
    noted: Noted,
    name: _Name,
    change: AccountChange,
) -> Account:
    """Disabling a user ends their tokens and sessions. 409 if no admin would be left."""
    noted.deed.detail = change.model_dump_json(exclude_unset=True)
    return accounts.change(deployment.database, site.ways_in, name, change)


@router.put("/users/{name}/password")
def set_password(
    deployment: Deployed, caller: access.Reader, noted: Noted, name: _Name, change: PasswordChange
) -> Account:
    """One's own; anyone's for an admin. Ends the user's other sessions, but not their tokens."""
    deed = noted.deed
    database = deployment.database
    return accounts.set_password(database, caller, name, change, deed.address, deed.token_id)


@router.get("/audit")
def list_audit(
    deployment: Deployed,
    _caller: access.Admin,
    user: Annotated[str | None, Query(pattern=USER_NAME_PATTERN)] = None,
    action: Annotated[str | None, Query(pattern="^[a-z_]{1,100}$")] = None,
    cursor: Cursor = None,
    limit: Limit = 100,
) -> AuditPage:
    """Logins, and each request to change something, whether or not it was granted."""
    return audit.search(deployment.database, user, action, int(cursor) if cursor else None, limit)
