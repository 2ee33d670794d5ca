"""Queries on users, their passwords and their OIDC identities."""

from collections.abc import Sequence

from sqlalchemy import exists, func, or_, select
from sqlalchemy.orm import Session

from hepherd.db.account_tables import IdentityRow, PasswordRow
from hepherd.db.tables import UserRow
from hepherd.domain.callers import Role

_ACCOUNTS_LOCK = (0x61636374, 0)  # two keys, so it is apart from every lock that has one

type Described = tuple[UserRow, bool, str | None]

_HAS_PASSWORD = exists().where(PasswordRow.owner == UserRow.name)
_DESCRIBED = select(UserRow, _HAS_PASSWORD, IdentityRow.subject).outerjoin(IdentityRow)


def lock(session: Session) -> None:
    """Changes to accounts take turns, so that names stay unique and an admin always remains."""
    session.execute(select(func.pg_advisory_xact_lock(*_ACCOUNTS_LOCK)))


def described(session: Session, name: str) -> Described:
    """The user, whether it has a password, and its OIDC subject."""
    user, has_password, subject = session.execute(_DESCRIBED.where(UserRow.name == name)).one()
    return user, has_password, subject


def all_described(session: Session) -> Sequence[Described]:
    rows = session.execute(_DESCRIBED.order_by(UserRow.name))
    return [(user, has_password, subject) for user, has_password, subject in rows]


def password_hash(session: Session, name: str) -> str | None:
    return session.scalar(select(PasswordRow.hash).where(PasswordRow.owner == name))


def with_identity(session: Session, issuer: str, subject: str) -> UserRow | None:
    query = select(UserRow).join(IdentityRow)
    return session.scalar(query.where(IdentityRow.issuer == issuer, IdentityRow.subject == subject))


def has_admin_who_can_log_in(session: Session, issuer: str | None) -> bool:
    has_identity = exists().where(IdentityRow.owner == UserRow.name, IdentityRow.issuer == issuer)
    query = select(UserRow.name).where(
        UserRow.role == Role.ADMIN, ~UserRow.disabled, or_(_HAS_PASSWORD, has_identity)
    )
    return session.scalar(query.limit(1)) is not None
