"""Queries on nodes."""

from collections.abc import Collection, Sequence

from sqlalchemy import ARRAY, Text, any_, func, literal, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from hepherd.db.tables import NodeRow


def by_name(session: Session) -> Sequence[NodeRow]:
    return session.scalars(select(NodeRow).order_by(NodeRow.name)).all()


def lock_all(session: Session, names: Collection[str]) -> dict[str, NodeRow]:
    query = select(NodeRow).where(NodeRow.name == any_(literal(list(names), ARRAY(Text))))
    locking = query.order_by(NodeRow.name).with_for_update(key_share=True)
    return {n.name: n for n in session.scalars(locking.execution_options(populate_existing=True))}


def lock_one_silent(session: Session, listening_seconds: float) -> NodeRow | None:
    """An online node whose lease has run out, and which no other transaction has in hand."""
    silence = func.extract("epoch", func.clock_timestamp() - NodeRow.last_seen_at)
    has_run_out = NodeRow.lease_seconds < func.least(silence, listening_seconds)
    query = select(NodeRow).where(NodeRow.online, has_run_out)
    return session.scalar(query.limit(1).with_for_update(key_share=True, skip_locked=True))


def lock(session: Session, name: str) -> NodeRow | None:
    return session.get(NodeRow, name, with_for_update={"key_share": True})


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
    return session.get_one(NodeRow, name, with_for_update={"key_share": True})
