"""Routes for jobs and job files."""

from typing import Annotated, Any

from fastapi import APIRouter, Header, Query, Response
from pydantic import BaseModel, Field

from hepherd.api import access
from hepherd.api.inputs import AttemptNumber, Cursor, Deployed, JobBody, Limit
from hepherd.domain.records import AttemptPage, JobDetail, JobPage, SamplePage, TaskPage
from hepherd.domain.states import JobState
from hepherd.domain.submission import Submission, parse_submission
from hepherd.services import jobs, submissions

router = APIRouter(tags=["jobs"])

_LabelFilter = Annotated[str, Field(pattern=r"^[^=\x00]+=[^\x00]*$")]


class ParsedJobFile(BaseModel):
    spec: dict[str, Any]


def _takes(media_type: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"requestBody": {"required": True, "content": {media_type: {"schema": schema}}}}


@router.post(
    "/jobs",
    status_code=201,
    openapi_extra=_takes("application/json", Submission.model_json_schema()),
)
def submit_job(
    deployment: Deployed,
    caller: access.User,
    body: JobBody,
    response: Response,
    key: Annotated[
        str | None,
        Header(
            alias="Idempotency-Key",
            min_length=1,
            max_length=255,
            description="The same request with the same key gets the same job.",
        ),
    ] = None,
) -> JobDetail:
    """Checks the job's schema and paths, and queues it. Expressions are compiled on the node."""
    job = submissions.submit(deployment, caller, parse_submission(body), key)
    response.headers["Location"] = f"/api/v1/jobs/{job.id}"
    return job


@router.get("/jobs")
def list_jobs(
    deployment: Deployed,
    caller: access.Reader,
    owner: Annotated[str | None, Query(pattern=r"^[^\x00]{1,100}$")] = None,
    state: Annotated[list[JobState] | None, Query(description="Any of these.")] = None,
    label: Annotated[
        list[_LabelFilter] | None, Query(max_length=32, description="`key=value`; all of these.")
    ] = None,
    cursor: Cursor = None,
    limit: Limit = 100,
) -> JobPage:
    """A user's own jobs; everyone's for a viewer or an admin."""
    labels = [{key: value} for key, _, value in (pair.partition("=") for pair in label or [])]
    before = int(cursor) if cursor else None
    return jobs.search(deployment, caller, owner, state or [], labels, before, limit)


@router.get("/jobs/{id}")
def get_job(deployment: Deployed, caller: access.Reader, id: str) -> JobDetail:
    return jobs.get(deployment, caller, id)


@router.post("/jobs/{id}/cancel")
def cancel_job(deployment: Deployed, caller: access.User, id: str) -> JobDetail:
    """A running job becomes `cancelled` once its processes are gone. 409 if it ended otherwise."""
    return jobs.cancel(deployment, caller, id)


@router.post("/jobs/{id}/retry")
def retry_job(deployment: Deployed, caller: access.User, id: str) -> JobDetail:
    """Queues a failed or cancelled job again, to go on from its checkpoint. 409 for any other."""
    return jobs.retry(deployment, caller, id)


@router.get("/jobs/{id}/tasks")
def list_tasks(deployment: Deployed, caller: access.Reader, id: str) -> TaskPage:
    return jobs.list_tasks(deployment, caller, id)


@router.get("/jobs/{id}/attempts")
def list_attempts(
    deployment: Deployed, caller: access.Reader, id: str, cursor: Cursor = None, limit: Limit = 1000
) -> AttemptPage:
    """Each run of one of the job's tasks: where, with what, and why it ended."""
    return jobs.list_attempts(deployment, caller, id, int(cursor) if cursor else None, limit)


@router.get("/jobs/{id}/samples")
def list_samples(
    deployment: Deployed,
    caller: access.Reader,
    id: str,
    attempt: AttemptNumber = None,
    cursor: Cursor = None,
    limit: Limit = 1000,
) -> SamplePage:
    """The latest attempt's telemetry: a sample each second, thinned evenly to at most 512."""
    return jobs.list_samples(
        deployment, caller, id, attempt, int(cursor) if cursor else None, limit
    )


@router.post(
    "/job-files/parse",
    openapi_extra=_takes("application/octet-stream", {"type": "string", "format": "binary"}),
)
def parse_job_file(deployment: Deployed, _caller: access.User, body: JobBody) -> ParsedJobFile:
    """Turns a job file's bytes into a `spec`. Relative paths start at the first data root."""
    return ParsedJobFile(spec=submissions.read_job_file(deployment, body).document())
