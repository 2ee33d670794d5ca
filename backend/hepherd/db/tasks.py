"""Queries on the tasks of a job."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import func, select, update
from sqlalchemy.dialects.postgresql import distinct_on
from sqlalchemy.orm import Session

from hepherd.db.tables import TaskRow
from hepherd.domain.states import TaskKind, TaskState


def of_job(session: Session, job_id: str) -> Sequence[TaskRow]:
    query = select(TaskRow).where(TaskRow.job_id == job_id).order_by(TaskRow.number)
    return session.scalars(query).all()


def first_unstarted(session: Session, job_ids: Collection[str]) -> dict[str, TaskRow]:
    """For each job, the task that says why it waits."""
    unstarted = TaskRow.state.in_([TaskState.BLOCKED, TaskState.WAITING, TaskState.PLACED])
    query = (
        select(TaskRow)
        .where(TaskRow.job_id.in_(job_ids), unstarted)
        .ext(distinct_on(TaskRow.job_id))
        .order_by(TaskRow.job_id, TaskRow.state == TaskState.BLOCKED, TaskRow.number)
    )
    return {task.job_id: task for task in session.scalars(query)} if job_ids else {}


def events_per_second(session: Session, job_id: str) -> float | None:
    query = select(func.sum(TaskRow.events_per_second))
    return session.scalar(query.where(TaskRow.job_id == job_id, TaskRow.state == TaskState.RUNNING))


def previews(session: Session, job_id: str) -> list[dict[str, Any]]:
    query = select(TaskRow.preview).where(TaskRow.job_id == job_id).order_by(TaskRow.number)
    return [preview for preview in session.scalars(query) if preview is not None]


def drop_previews(session: Session, job_id: str) -> None:
    session.execute(update(TaskRow).where(TaskRow.job_id == job_id).values(preview=None))


def events(session: Session, job_id: str) -> tuple[int, int | None]:
    """Done, and in all. Parts that have not begun count as large as the others."""
    total = func.round(func.avg(TaskRow.events_total) * func.count())
    query = select(func.sum(TaskRow.events_done), total)
    row = session.execute(query.where(TaskRow.job_id == job_id, TaskRow.kind == TaskKind.RUN)).one()
    return int(row[0]), None if row[1] is None else int(row[1])
