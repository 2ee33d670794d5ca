"""Sums over the whole service, for its metrics. Each reads only what is live or recent."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from hepherd.db.tables import AttemptRow, JobRow, ReservationRow, TaskRow
from hepherd.domain.states import JobState, TaskState


def waiting_by_owner(session: Session) -> Sequence[tuple[str, int, int, datetime]]:
    """Tasks, cores, and when the oldest was queued."""
    query = (
        select(JobRow.owner, func.count(), func.sum(TaskRow.cores), func.min(TaskRow.queued_at))
        .join(JobRow, JobRow.id == TaskRow.job_id)
        .where(TaskRow.state == TaskState.WAITING)
        .where(JobRow.state.in_([JobState.QUEUED, JobState.RUNNING]))  # for its index
    )
    rows = session.execute(query.group_by(JobRow.owner))
    return [(owner, tasks, int(cores), oldest) for owner, tasks, cores, oldest in rows]


def booked_cores_by_owner(session: Session) -> dict[str, int]:
    query = select(JobRow.owner, func.sum(ReservationRow.cores))
    query = query.join(JobRow, JobRow.id == ReservationRow.job_id).group_by(JobRow.owner)
    return {owner: int(cores) for owner, cores in session.execute(query)}


def first_waits(session: Session, since: datetime, quantiles: Sequence[float]) -> list[float]:
    """Seconds from submission to start, of the jobs that first started since then; [] if none."""
    seconds = func.extract("epoch", AttemptRow.started_at - JobRow.submitted_at)
    query = (
        select(*(func.percentile_cont(quantile).within_group(seconds) for quantile in quantiles))
        .select_from(AttemptRow)
        .join(JobRow, JobRow.id == AttemptRow.job_id)
        .where(AttemptRow.number == 1, AttemptRow.started_at >= since)
        .where(AttemptRow.ended_at.is_(None) | (AttemptRow.ended_at >= since))  # for its index
    )
    return [float(wait) for wait in session.execute(query).one() if wait is not None]
