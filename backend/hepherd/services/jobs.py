"""Submits, shows, cancels and retries jobs."""

import re
import secrets
from collections.abc import Mapping, Sequence

from sqlalchemy.orm import Session

from hepherd.data_roots import permitted_inputs
from hepherd.db import jobs, nodes, samples
from hepherd.db.connection import now
from hepherd.db.tables import JobRow
from hepherd.domain.errors import BadJobError
from hepherd.domain.job import JobSpec
from hepherd.domain.job_text import parse_job_text
from hepherd.domain.records import Job, JobDetail, JobPage, SamplePage
from hepherd.domain.refusals import ConflictError, NotFoundError
from hepherd.domain.states import JobState
from hepherd.domain.submission import Submission
from hepherd.domain.telemetry import Sample
from hepherd.domain.validation import parse_spec
from hepherd.jobfile import anchor_paths
from hepherd.nudges import CONTROL_QUEUE, node_queue
from hepherd.scheduling.first_fit import schedule
from hepherd.scheduling.sizing import size_of
from hepherd.scheduling.snapshot import Demand, Wait
from hepherd.services import lifecycle
from hepherd.services.deployment import Deployment
from hepherd.services.placement import room_of

_ID_BYTES = 6


def read_job_file(deployment: Deployment, text: bytes) -> JobSpec:
    """For a job file that has no folder: its relative paths start at the first data root."""
    spec = parse_job_text(text)
    return anchor_paths(spec, deployment.data_roots[0]) if deployment.data_roots else spec


def submit(deployment: Deployment, submission: Submission, key: str | None) -> JobDetail:
    """A request that repeats an earlier one's idempotency `key` gets that one's job."""
    spec = parse_spec(submission.spec)
    digest = submission.digest()
    with deployment.database.transaction() as session:
        if key and (earlier := jobs.claim_idempotency_key(session, key)):
            if earlier.request_digest != digest:
                problem = f"job {earlier.id} was submitted with this key and another request."
                raise BadJobError("idempotency_key_reused", problem, "Idempotency-Key")
            return _detail(earlier)
        permitted_inputs(spec, deployment.data_roots)
        rooms = [room_of(node) for node in nodes.by_name(session)]
        size = size_of(spec, rooms)
        job_id = secrets.token_hex(_ID_BYTES)
        [outlook] = schedule([Demand(job_id, size, submission.priority, 0)], rooms)
        job = JobRow(
            id=job_id,
            name=spec.name or "unnamed",
            spec=spec.document(),
            labels=submission.labels,
            priority=submission.priority,
            cores=size.cores,
            memory_bytes=size.memory_bytes,
            idempotency_key=key,
            request_digest=digest,
            state=JobState.QUEUED,
            waiting_reason=(
                outlook.reason if isinstance(outlook, Wait) else lifecycle.AWAITING_PLACEMENT
            ),
            submitted_at=now(session),
        )
        session.add(job)
        session.flush()
        detail = _detail(job)
    deployment.nudges.send(CONTROL_QUEUE)
    return detail


def get(deployment: Deployment, job_id: str) -> JobDetail:
    with deployment.database.transaction() as session:
        return _detail(require(session, job_id))


def search(
    deployment: Deployment,
    states: Sequence[JobState],
    labels: Sequence[Mapping[str, str]],
    cursor: int | None,
    limit: int,
) -> JobPage:
    """Jobs in any of `states` that have all of `labels`."""
    with deployment.database.transaction() as session:
        rows = jobs.newest(session, states, labels, cursor, limit + 1)
        return JobPage(
            items=[_summary(row) for row in rows[:limit]],
            next_cursor=str(rows[limit - 1].serial) if len(rows) > limit else None,
        )


def list_samples(deployment: Deployment, job_id: str, cursor: int | None, limit: int) -> SamplePage:
    with deployment.database.transaction() as session:
        job = require(session, job_id)
        rows = samples.oldest(session, job, -1 if cursor is None else cursor, limit + 1)
        return SamplePage(
            items=[Sample.model_validate(row.content) for row in rows[:limit]],
            next_cursor=str(rows[limit - 1].serial) if len(rows) > limit else None,
        )


def cancel(deployment: Deployment, job_id: str) -> JobDetail:
    """A job on a node keeps its state and its cores until the node says that it has stopped."""
    with deployment.database.transaction() as session:
        job = require(session, job_id, lock=True)
        if job.state is JobState.CANCELLED:
            return _detail(job)
        if job.state.terminal:
            raise ConflictError("already_ended", f"job {job.id} has already {job.state}.")
        job.cancel_requested = True
        if job.node is None:
            lifecycle.finish(session, job, JobState.CANCELLED)
        detail = _detail(job)
    if detail.node is not None:
        deployment.nudges.send(node_queue(detail.node))
    return detail


def retry(deployment: Deployment, job_id: str) -> JobDetail:
    """Of several calls at once, the first queues the job, and the others find it queued."""
    with deployment.database.transaction() as session:
        job = require(session, job_id, lock=True)
        if not job.state.retryable:
            state = f"{'has' if job.state.terminal else 'is'} {job.state}"
            message = f"job {job.id} {state}: only a failed or cancelled job can be retried."
            raise ConflictError("not_retryable", message)
        lifecycle.reopen(job)
        detail = _detail(job)
    deployment.nudges.send(CONTROL_QUEUE)
    return detail


def require(session: Session, job_id: str, *, lock: bool = False) -> JobRow:
    job = jobs.find(session, job_id, lock=lock) if re.fullmatch("[0-9a-f]+", job_id) else None
    if job is None:
        raise NotFoundError("unknown_job", f"there is no job {job_id[:100]!r}.")
    return job


def _summary(job: JobRow) -> Job:
    columns = {name: getattr(job, name) for name in Job.model_fields if name != "terminal"}
    return Job(**columns, terminal=job.state.terminal)


def _detail(job: JobRow) -> JobDetail:
    return JobDetail(**dict(_summary(job)), spec=job.spec, report=job.report, refused=job.refused)
