"""Questions that wait for a node's answer."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from hepherd.db.tables import ProbeRow

_IS_LIVE = ProbeRow.expires_at > func.clock_timestamp()


def live(session: Session) -> Sequence[tuple[str, str]]:
    """The owner and node of each. Removes those that an API left behind when it died."""
    session.execute(delete(ProbeRow).where(~_IS_LIVE))
    return [(owner, node) for owner, node in session.execute(select(ProbeRow.owner, ProbeRow.node))]


def exchange(
    session: Session, node: str, answers: Mapping[str, dict[str, Any]]
) -> Sequence[dict[str, Any]]:
    """Takes a node's answers, and gives its open questions."""
    for probe_id, answer in answers.items():
        asked = update(ProbeRow).where(ProbeRow.id == probe_id, ProbeRow.node == node)
        session.execute(asked.values(answer=answer))
    query = select(ProbeRow.question).where(ProbeRow.node == node, ProbeRow.answer.is_(None))
    return session.scalars(query.where(_IS_LIVE).order_by(ProbeRow.expires_at)).all()


def answer_to(session: Session, probe_id: str) -> dict[str, Any] | None:
    probe = session.get(ProbeRow, probe_id)
    return probe.answer if probe else None


def remove(session: Session, probe_id: str) -> None:
    session.execute(delete(ProbeRow).where(ProbeRow.id == probe_id))
