"""Queries on jobs."""

from collections.abc import Mapping, Sequence

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from hepherd.db.tables import JobRow, ReservationRow
from hepherd.domain.states import JobState


def find(session: Session, job_id: str, *, lock: bool = False) -> JobRow | None:
    return session.get(JobRow, job_id, with_for_update=lock or None)


def claim_idempotency_key(session: Session, key: str) -> JobRow | None:
    """The job submitted with `key`, if any. Other users of the key wait for this transaction."""
    session.execute(select(func.pg_advisory_xact_lock(func.hashtextextended(key, 0))))
    return session.scalar(select(JobRow).where(JobRow.idempotency_key == key))


def newest(
    session: Session,
    states: Sequence[JobState],
    labels: Sequence[Mapping[str, str]],
    before_serial: int | None,
    limit: int,
) -> Sequence[JobRow]:
    query = select(JobRow).where(*(JobRow.labels.contains(label) for label in labels))
    if states:
        query = query.where(JobRow.state.in_(states))
    if before_serial is not None:
        query = query.where(JobRow.serial < before_serial)
    return session.scalars(query.order_by(JobRow.serial.desc()).limit(limit)).all()


def lock_unplaced(session: Session) -> Sequence[JobRow]:
    query = select(JobRow).where(JobRow.state == JobState.QUEUED, JobRow.node.is_(None))
    return session.scalars(query.order_by(JobRow.serial).with_for_update()).all()


def lock_placed(session: Session, node: str) -> Sequence[JobRow]:
    """The jobs that hold a reservation on `node`."""
    query = (
        select(JobRow)
        .join(ReservationRow, ReservationRow.job_id == JobRow.id)
        .where(ReservationRow.node == node)
    )
    return session.scalars(query.order_by(JobRow.serial).with_for_update(of=JobRow)).all()
