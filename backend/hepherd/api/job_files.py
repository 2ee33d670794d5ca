"""Routes for job files that are not, or no longer, a job."""

from typing import Any

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel

from hepherd.api import access
from hepherd.api.inputs import TAKES_BYTES, Deployed, JobBody
from hepherd.api.probing import await_answer
from hepherd.domain.data import CheckedJob
from hepherd.services import jobs, probes, submissions

router = APIRouter(tags=["jobs"])


class ParsedJobFile(BaseModel):
    spec: dict[str, Any]


class JobFile(BaseModel):
    text: str


@router.post("/job-files/parse", openapi_extra=TAKES_BYTES)
def parse_job_file(deployment: Deployed, _caller: access.User, body: JobBody) -> ParsedJobFile:
    """Turns a job file's bytes into a `spec`. Relative paths start at the first data root."""
    return ParsedJobFile(spec=submissions.read_job_file(deployment, body).document())


@router.post("/job-files/check", openapi_extra=TAKES_BYTES)
async def check_job_file(
    deployment: Deployed,
    caller: access.User,
    request: Request,
    body: JobBody,
) -> CheckedJob:
    """Has a node open the inputs and compile the steps before the first of the user's processors.

    422 names the first mistake; 409 means that no node could tell.
    """
    spec = await run_in_threadpool(submissions.read_job_file, deployment, body)
    asked = await run_in_threadpool(probes.ask_about_job, deployment, caller, spec)
    if asked is None:
        return CheckedJob(events=None)
    probe_id, steps = asked
    checked = await await_answer(request, deployment, probe_id, CheckedJob)
    return checked.model_copy(update={"steps": steps})


@router.get("/jobs/{id}/job-file")
def get_job_file(deployment: Deployed, caller: access.Reader, id: str) -> JobFile:
    """The job's `spec` as YAML and without its defaults, to read or to start another job from."""
    return JobFile(text=jobs.get_job_file(deployment, caller, id))
