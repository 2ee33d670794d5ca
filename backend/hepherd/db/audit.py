"""Queries on the audit trail."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from hepherd.db.account_tables import AuditRow


def newest(
    session: Session, actor: str | None, action: str | None, before: int | None, limit: int
) -> Sequence[AuditRow]:
    query = select(AuditRow).order_by(AuditRow.serial.desc()).limit(limit)
    if actor is not None:
        query = query.where(AuditRow.actor == actor)
    if action is not None:
        query = query.where(AuditRow.action == action)
    if before is not None:
        query = query.where(AuditRow.serial < before)
    return session.scalars(query).all()
