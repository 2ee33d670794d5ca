"""How a job is getting on: its telemetry, and its results so far."""

from sqlalchemy.orm import Session

from hepherd.db import attempts, samples, tasks
from hepherd.db.tables import AttemptRow
from hepherd.domain.callers import Caller
from hepherd.domain.previews import Preview, summed
from hepherd.domain.records import SamplePage
from hepherd.domain.states import TaskKind
from hepherd.domain.timeline import Timeline, timeline_of
from hepherd.services import jobs
from hepherd.services.deployment import Deployment

_MOST_TIMELINE_VALUES = 2**14


def list_samples(
    deployment: Deployment,
    caller: Caller,
    job_id: str,
    number: int | None,
    cursor: int | None,
    limit: int,
) -> SamplePage:
    with deployment.database.transaction() as session:
        attempt = _attempt(session, caller, job_id, number)
        after = -1 if cursor is None else cursor
        rows = samples.oldest(session, attempt, after, limit + 1) if attempt else []
        return SamplePage(
            items=[samples.sample_of(row) for row in rows[:limit]],
            next_cursor=str(rows[limit - 1].serial) if len(rows) > limit else None,
        )


def timeline(deployment: Deployment, caller: Caller, job_id: str, number: int | None) -> Timeline:
    with deployment.database.transaction() as session:
        if (attempt := _attempt(session, caller, job_id, number)) is None:
            return timeline_of(None, [])
        return timeline_of(attempt.number, samples.spaced(session, attempt, _MOST_TIMELINE_VALUES))


def preview(deployment: Deployment, caller: Caller, job_id: str) -> Preview:
    with deployment.database.transaction() as session:
        stored = tasks.previews(session, jobs.require(session, caller, job_id).id)
    return summed([Preview.model_validate(part) for part in stored])


def _attempt(
    session: Session, caller: Caller, job_id: str, number: int | None
) -> AttemptRow | None:
    """By default, the latest that ran events."""
    job = jobs.require(session, caller, job_id)
    if number is not None:
        return jobs.require_attempt(session, job, number)
    runs = [task for task in tasks.of_job(session, job.id) if task.kind is TaskKind.RUN]
    return attempts.find(session, job.id, max(task.attempt or 0 for task in runs))
