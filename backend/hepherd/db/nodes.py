"""Queries on nodes."""

from collections.abc import Sequence

from sqlalchemy import func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from hepherd.db.tables import NodeRow


def by_name(session: Session, *, lock: bool = False) -> Sequence[NodeRow]:
    query = select(NodeRow).order_by(NodeRow.name)
    return session.scalars(query.with_for_update() if lock else query).all()


def lock(session: Session, name: str) -> NodeRow | None:
    return session.get(NodeRow, name, with_for_update=True)


def lock_or_add(session: Session, name: str) -> NodeRow:
    """A new node is offline and has no room."""
    blank = insert(NodeRow).values(
        name=name,
        cores=0,
        memory_bytes=0,
        metrics_url="",
        online=False,
        epoch=0,
        sequence=0,
        last_seen_at=func.now(),
    )
    session.execute(blank.on_conflict_do_nothing())
    return session.get_one(NodeRow, name, with_for_update=True)
