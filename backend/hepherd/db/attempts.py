"""Opens and closes attempts, each with its reservation."""

from datetime import datetime

from sqlalchemy import delete, insert, update
from sqlalchemy.orm import Session

from hepherd.db.tables import AttemptRow, JobRow, ReservationRow


def open_next(session: Session, job: JobRow, node: str, now: datetime) -> None:
    """Raises `IntegrityError` if the node has no room, or the job already has a reservation."""
    job.attempt += 1
    job.node = node
    session.execute(
        insert(AttemptRow).values(job_id=job.id, number=job.attempt, node=node, placed_at=now)
    )
    session.execute(
        insert(ReservationRow).values(
            job_id=job.id,
            attempt=job.attempt,
            node=node,
            cores=job.cores,
            memory_bytes=job.memory_bytes,
        )
    )


def close_latest(session: Session, job: JobRow, now: datetime) -> None:
    session.execute(delete(ReservationRow).where(ReservationRow.job_id == job.id))
    session.execute(
        update(AttemptRow)
        .where(AttemptRow.job_id == job.id, AttemptRow.number == job.attempt)
        .values(ended_at=now)
    )
