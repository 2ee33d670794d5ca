"""Queries on users' credentials for remote inputs."""

from collections.abc import Sequence

from sqlalchemy import func, or_, select
from sqlalchemy.orm import Session

from hepherd.db.account_tables import CredentialRow
from hepherd.db.tables import UserRow


def of_owner(session: Session, owner: str) -> Sequence[CredentialRow]:
    query = select(CredentialRow).where(CredentialRow.owner == owner)
    return session.scalars(query.order_by(CredentialRow.name)).all()


def in_force(session: Session, owner: str) -> Sequence[CredentialRow]:
    """The latest to be stored first. A disabled user has none."""
    query = select(CredentialRow).join(UserRow).where(UserRow.name == owner, ~UserRow.disabled)
    is_live = or_(CredentialRow.expires_at.is_(None), CredentialRow.expires_at > func.now())
    return session.scalars(query.where(is_live).order_by(CredentialRow.stored_at.desc())).all()
