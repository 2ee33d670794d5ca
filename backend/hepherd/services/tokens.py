"""Issues, checks and revokes tokens. A browser's session is a token in a cookie."""

import hmac
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy.orm import Session

from hepherd.db import accounts, tokens
from hepherd.db.account_tables import TokenRow
from hepherd.db.connection import now
from hepherd.db.tables import UserRow
from hepherd.domain.callers import Caller, Role
from hepherd.domain.refusals import (
    ConflictError,
    ForbiddenError,
    NotFoundError,
    UnauthenticatedError,
)
from hepherd.domain.tokens import IssuedToken, NewNodeToken, NewToken, Token, TokenKind, TokenPage
from hepherd.services.database import Database

MAX_LIVE_TOKENS = 1000

# The 1 is the format's version. A keyed token works only while the service has that key.
_PLAIN, _KEYED = "hepherd1_", "hepherd1k_"
_FORMAT = re.compile(f"({_PLAIN}|{_KEYED})[0-9a-f]{{64}}")
_USE_PRECISION = timedelta(minutes=1)


@dataclass(frozen=True)
class Credential:
    """What a request has proved. A node has no `caller`, and a token from a file no `id`."""

    caller: Caller | None
    id: str | None = None
    nodes: Sequence[str] = ()


def digest_of(secret: str, key: str = "") -> str:
    """A fast hash is enough for 256 random bits."""
    return hmac.digest(key.encode(), secret.encode(), "sha256").hex()


def check(database: Database, secret: str, in_cookie: bool, key: str) -> Credential:
    if match := _FORMAT.fullmatch(secret):
        with database.transaction() as session:
            found = tokens.by_digest(session, digest_of(secret, key if match[1] == _KEYED else ""))
            if found and (found[0].kind == TokenKind.SESSION) == in_cookie:
                row, role, moment = found
                if row.expires_at <= moment:
                    message = (
                        f"the token expired at {row.expires_at:%Y-%m-%d %H:%M} UTC: "
                        "log in again, or make another with 'hepherd token create'."
                    )
                    raise UnauthenticatedError("token_expired", message)
                if row.last_used_at is None or moment - row.last_used_at > _USE_PRECISION:
                    tokens.note_use(session, row.id, moment)
                caller = Caller(row.owner, role) if row.owner and role else None
                return Credential(caller, row.id, row.nodes)
    message = "the token is not this service's, or has been revoked: log in again."
    raise UnauthenticatedError("bad_token", message)


def issue(
    session: Session,
    kind: TokenKind,
    owner: str | None,
    name: str,
    lifetime_seconds: int,
    nodes: Sequence[str] = (),
    key: str = "",
) -> IssuedToken:
    """The caller holds `accounts.lock`, so the owner is not being disabled meanwhile."""
    if owner is not None:
        _require_enabled(session, owner)
    tokens.sweep(session)
    if owner is not None and kind is TokenKind.SESSION:
        tokens.trim_sessions(session, owner, keep=MAX_LIVE_TOKENS - 1)
    elif tokens.count_live(session, owner, kind) >= MAX_LIVE_TOKENS:
        message = f"there are {MAX_LIVE_TOKENS} such tokens already: revoke one first."
        raise ConflictError("too_many_tokens", message)
    secret = (_KEYED if key else _PLAIN) + secrets.token_hex(32)
    moment = now(session)
    row = TokenRow(
        id=secrets.token_hex(6),
        digest=digest_of(secret, key),
        kind=kind,
        name=name,
        owner=owner,
        nodes=list(nodes),
        created_at=moment,
        expires_at=moment + timedelta(seconds=lifetime_seconds),
    )
    session.add(row)
    return IssuedToken(token=secret, **dict(_token_of(row)))


def create(database: Database, caller: Caller, wanted: NewToken) -> IssuedToken:
    owner = wanted.owner or caller.name
    if owner != caller.name and caller.role is not Role.ADMIN:
        raise ForbiddenError("not_yours", "only an admin can make a token for another user.")
    with database.transaction() as session:
        accounts.lock(session)
        return issue(session, TokenKind.API, owner, wanted.name, wanted.lifetime_seconds)


def create_for_nodes(database: Database, wanted: NewNodeToken) -> IssuedToken:
    with database.transaction() as session:
        accounts.lock(session)
        seconds = wanted.lifetime_seconds
        return issue(session, TokenKind.NODE, None, wanted.name, seconds, wanted.nodes)


def search(
    database: Database, caller: Caller, everyones: bool, before: int | None, limit: int
) -> TokenPage:
    if everyones and caller.role is not Role.ADMIN:
        raise ForbiddenError("not_yours", "only an admin can list everyone's tokens.")
    with database.transaction() as session:
        rows = tokens.newest(session, None if everyones else caller.name, before, limit + 1)
        return TokenPage(
            items=[_token_of(row) for row in rows[:limit]],
            next_cursor=str(rows[limit - 1].serial) if len(rows) > limit else None,
        )


def revoke(database: Database, caller: Caller, token_id: str) -> None:
    with database.transaction() as session:
        if not tokens.remove(session, token_id, None if caller.role is Role.ADMIN else caller.name):
            message = f"you have no token {token_id}: see 'hepherd token list'."
            raise NotFoundError("unknown_token", message)


def _require_enabled(session: Session, name: str) -> None:
    user = session.get(UserRow, name)
    if user is None:
        raise NotFoundError("unknown_user", f"there is no user '{name}': see 'hepherd user list'.")
    if user.disabled:
        raise ForbiddenError("disabled", f"the account '{name}' is disabled: ask an admin.")


def _token_of(row: TokenRow) -> Token:
    return Token.model_validate(row, from_attributes=True)
