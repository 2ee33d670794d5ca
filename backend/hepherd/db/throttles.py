"""Counts of recent tries, which all the APIs share."""

from datetime import timedelta

from sqlalchemy import case, delete, func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from hepherd.db.account_tables import ThrottleRow


def count_try(session: Session, key: str, window: timedelta) -> tuple[int, timedelta]:
    """The tries in the window that the first of them opened, and what is left of that window."""
    is_open = ThrottleRow.expires_at > func.now()
    query = insert(ThrottleRow).values(key=key, tries=1, expires_at=func.now() + window)
    query = query.on_conflict_do_update(
        index_elements=[ThrottleRow.key],
        set_={
            "tries": case((is_open, ThrottleRow.tries + 1), else_=1),
            "expires_at": case((is_open, ThrottleRow.expires_at), else_=query.excluded.expires_at),
        },
    )
    counted = query.returning(ThrottleRow.tries, ThrottleRow.expires_at, func.now())
    tries, expires_at, moment = session.execute(counted).one()
    return tries, expires_at - moment


def take_back_try(session: Session, key: str) -> None:
    query = update(ThrottleRow).where(ThrottleRow.key == key, ThrottleRow.tries > 0)
    session.execute(query.values(tries=ThrottleRow.tries - 1))


def sweep(session: Session) -> None:
    old = select(ThrottleRow.key).where(ThrottleRow.expires_at <= func.now())
    old = old.with_for_update(skip_locked=True)
    session.execute(delete(ThrottleRow).where(ThrottleRow.key.in_(old)))
