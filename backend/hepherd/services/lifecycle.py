"""The changes of state that several use cases share. The caller holds the rows' locks."""

from sqlalchemy.orm import Session

from hepherd.db import attempts, jobs
from hepherd.db.connection import now
from hepherd.db.tables import JobRow, NodeRow
from hepherd.domain.states import JobState
from hepherd.domain.telemetry import Failure

AWAITING_PLACEMENT = "Waiting for the scheduler."


def finish(session: Session, job: JobRow, state: JobState, error: Failure | None = None) -> None:
    """Ends the job, and frees what was booked for it."""
    moment = now(session)
    if job.node is not None:
        attempts.close_latest(session, job, moment)
    job.state = job.state.to(state)
    job.finished_at = moment
    job.waiting_reason = None
    job.error = error.model_dump() if error else None


def reopen(job: JobRow) -> None:
    """Puts an ended job back in the queue. It shows its old progress until the next sample."""
    job.state = job.state.to(JobState.QUEUED)
    job.waiting_reason = AWAITING_PLACEMENT
    job.cancel_requested = job.refused = False
    job.node = job.started_at = job.finished_at = job.error = job.report = None


def lose(session: Session, job: JobRow, cause: str) -> None:
    """The job's node no longer has it. One that had not started goes back to the queue."""
    if job.cancel_requested:
        finish(session, job, JobState.CANCELLED)
    elif job.state is JobState.QUEUED:
        attempts.close_latest(session, job, now(session))
        job.node = None
        job.waiting_reason = AWAITING_PLACEMENT
    else:
        message = f"node '{job.node}' {cause} while the job ran. Retry the job."
        finish(session, job, JobState.FAILED, Failure(code="node_lost", message=message))


def take_offline(session: Session, node: NodeRow, cause: str) -> None:
    for job in jobs.lock_placed(session, node.name):
        lose(session, job, cause)
    node.online = False
