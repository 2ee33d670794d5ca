"""The ways to log in. Each ends in a token or a session."""

import re
import secrets
import unicodedata
from datetime import timedelta
from itertools import count

from sqlalchemy.orm import Session

from hepherd.db import accounts
from hepherd.db.account_tables import IdentityRow, LoginCodeRow
from hepherd.db.connection import now
from hepherd.db.tables import UserRow
from hepherd.db.tokens import lock_code, sweep_codes
from hepherd.domain.accounts import MAX_NAME_LENGTH, USER_NAME_PATTERN
from hepherd.domain.callers import FIRST_ADMIN, Caller, Role
from hepherd.domain.refusals import ForbiddenError, NotFoundError, UnauthenticatedError
from hepherd.domain.tokens import (
    LOGIN_SECONDS,
    ApprovedLogin,
    IssuedToken,
    LoginCode,
    PasswordLogin,
    TokenKind,
)
from hepherd.services import passwords, throttling, tokens
from hepherd.services.audit import Deed
from hepherd.services.database import Database
from hepherd.services.oidc import Person

_CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"  # as RFC 8628 advises: no words, and none like a digit
_CODE_LIFETIME = timedelta(minutes=10)


def with_password(
    database: Database, login: PasswordLogin, kind: TokenKind, token_name: str, deed: Deed
) -> IssuedToken:
    name = login.name.strip().lower()
    matched = passwords.matching_hash(database, name, login.password, deed.address)
    with database.transaction() as session:
        accounts.lock(session)
        # Any other name stays out of the audit trail: it may be a password in the wrong box.
        if re.fullmatch(USER_NAME_PATTERN, name) and session.get(UserRow, name):
            deed.actor = name
        if matched is None or matched != accounts.password_hash(session, name):
            raise UnauthenticatedError("bad_login", "the name or the password is wrong.")
        return tokens.issue(session, kind, name, token_name, LOGIN_SECONDS)


def with_link(database: Database, file_token: str) -> IssuedToken:
    """The session ends if the token in the file is replaced."""
    with database.transaction() as session:
        accounts.lock(session)
        return tokens.issue(
            session, TokenKind.SESSION, FIRST_ADMIN, "login link", LOGIN_SECONDS, key=file_token
        )


def with_oidc(database: Database, person: Person, new_role: Role | None, deed: Deed) -> IssuedToken:
    """Only the issuer and the subject choose the account. With a `new_role`, anyone gets one."""
    deed.detail = f"subject {person.subject}"
    with database.transaction() as session:
        accounts.lock(session)
        user = accounts.with_identity(session, person.issuer, person.subject)
        if user is None:
            if new_role is None:
                message = (
                    "you have no account here. Ask an admin for one, and give them your "
                    f"OIDC subject: {person.subject}"
                )
                raise ForbiddenError("no_account", message)
            user = UserRow(name=_free_name(session, person.nickname), role=new_role)
            session.add(user)
            session.flush()
            session.add(IdentityRow(owner=user.name, issuer=person.issuer, subject=person.subject))
            deed.detail += f"; new account with the role {new_role}"
        deed.actor = user.name
        return tokens.issue(session, TokenKind.SESSION, user.name, "OIDC login", LOGIN_SECONDS)


def start_code(database: Database, token_name: str, address: str) -> LoginCode:
    throttling.spend(database, [throttling.for_address("code", address)])
    letters = "".join(secrets.choice(_CODE_LETTERS) for _ in range(8))
    secret = secrets.token_hex(32)
    with database.transaction() as session:
        sweep_codes(session)
        expires_at = now(session) + _CODE_LIFETIME
        session.add(
            LoginCodeRow(
                code=letters,
                digest=tokens.digest_of(secret),
                token_name=token_name,
                address=address,
                expires_at=expires_at,
            )
        )
    return LoginCode(code=f"{letters[:4]}-{letters[4:]}", secret=secret, expires_at=expires_at)


def approve_code(database: Database, caller: Caller, code: str) -> ApprovedLogin:
    with database.transaction() as session:
        row = lock_code(session, code=re.sub("[ -]", "", code).upper())
        if row is None or row.owner not in (None, caller.name):
            message = "no terminal waits with that code: check it, or run 'hepherd login' again."
            raise NotFoundError("unknown_code", message)
        row.owner = caller.name
        return ApprovedLogin(token_name=row.token_name, address=row.address)


def collect_code(database: Database, secret: str) -> IssuedToken | None:
    """None while the code waits for approval. The token is given once."""
    with database.transaction() as session:
        accounts.lock(session)
        row = lock_code(session, digest=tokens.digest_of(secret))
        if row is None:
            raise NotFoundError("unknown_code", "the code has expired: run 'hepherd login' again.")
        if row.owner is None:
            return None
        session.delete(row)
        return tokens.issue(session, TokenKind.API, row.owner, row.token_name, LOGIN_SECONDS)


def _free_name(session: Session, nickname: str) -> str:
    plain = unicodedata.normalize("NFKD", nickname.partition("@")[0]).lower()
    stem = re.sub("^[^a-z]+|[^a-z0-9._-]", "", plain)[: MAX_NAME_LENGTH - 6] or "user"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if session.get(UserRow, name) is None)
