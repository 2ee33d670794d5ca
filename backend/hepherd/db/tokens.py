"""Queries on tokens and login codes."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from hepherd.db.account_tables import LoginCodeRow, TokenRow
from hepherd.db.tables import UserRow
from hepherd.domain.callers import Role
from hepherd.domain.tokens import TokenKind

# For so long an expired token is listed, and is refused as expired and not as unknown.
_KEPT = timedelta(days=30)


def by_digest(session: Session, digest: str) -> tuple[TokenRow, Role | None, datetime] | None:
    """The token, its owner's role, and the time. A disabled user has no tokens."""
    query = select(TokenRow, UserRow.role, func.now()).outerjoin(UserRow)
    query = query.where(TokenRow.digest == digest, UserRow.disabled.is_not(True))
    row = session.execute(query).one_or_none()
    return None if row is None else (row[0], row[1], row[2])


def note_use(session: Session, token_id: str, moment: datetime) -> None:
    """Waits for no one: whoever holds the row is noting a use too, or is revoking it."""
    query = select(TokenRow).where(TokenRow.id == token_id).with_for_update(skip_locked=True)
    if token := session.scalar(query):
        token.last_used_at = moment


def newest(
    session: Session, owner: str | None, before: int | None, limit: int
) -> Sequence[TokenRow]:
    """Everyone's, and the nodes', if there is no `owner`."""
    query = select(TokenRow).order_by(TokenRow.serial.desc()).limit(limit)
    if owner is not None:
        query = query.where(TokenRow.owner == owner)
    if before is not None:
        query = query.where(TokenRow.serial < before)
    return session.scalars(query).all()


def count_live(session: Session, owner: str | None, kind: TokenKind) -> int:
    query = select(func.count()).where(
        TokenRow.owner == owner, TokenRow.kind == kind, TokenRow.expires_at > func.now()
    )
    return session.execute(query).scalar_one()


def remove(session: Session, token_id: str, owner: str | None) -> bool:
    """Anyone's, if there is no `owner`."""
    query = delete(TokenRow).where(TokenRow.id == token_id)
    if owner is not None:
        query = query.where(TokenRow.owner == owner)
    return session.scalar(query.returning(TokenRow.id)) is not None


def remove_all(session: Session, owner: str) -> None:
    session.execute(delete(LoginCodeRow).where(LoginCodeRow.owner == owner))
    session.execute(delete(TokenRow).where(TokenRow.owner == owner))


def remove_sessions(session: Session, owner: str, but: str | None) -> None:
    query = delete(TokenRow).where(TokenRow.owner == owner, TokenRow.kind == TokenKind.SESSION)
    session.execute(query.where(TokenRow.id != but))


def trim_sessions(session: Session, owner: str, keep: int) -> None:
    older = select(TokenRow.id).where(TokenRow.owner == owner, TokenRow.kind == TokenKind.SESSION)
    older = older.order_by(TokenRow.serial.desc()).offset(keep)
    session.execute(delete(TokenRow).where(TokenRow.id.in_(older)))


def sweep(session: Session) -> None:
    old = select(TokenRow.id).where(TokenRow.expires_at < func.now() - _KEPT)
    session.execute(delete(TokenRow).where(TokenRow.id.in_(old.with_for_update(skip_locked=True))))


def sweep_codes(session: Session) -> None:
    old = select(LoginCodeRow.code).where(LoginCodeRow.expires_at <= func.now())
    old = old.with_for_update(skip_locked=True)
    session.execute(delete(LoginCodeRow).where(LoginCodeRow.code.in_(old)))


def lock_code(session: Session, **key: str) -> LoginCodeRow | None:
    """By `code` or by `digest`; None once it has expired."""
    query = select(LoginCodeRow).filter_by(**key).where(LoginCodeRow.expires_at > func.now())
    return session.scalar(query.with_for_update())
