"""Routes for how a job is getting on."""

from fastapi import APIRouter

from hepherd.api import access
from hepherd.api.inputs import AttemptNumber, Cursor, Deployed, Limit
from hepherd.domain.previews import Preview
from hepherd.domain.records import SamplePage
from hepherd.domain.timeline import Timeline
from hepherd.services import progress

router = APIRouter(tags=["jobs"])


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
    after = int(cursor) if cursor else None
    return progress.list_samples(deployment, caller, id, attempt, after, limit)


@router.get("/jobs/{id}/timeline")
def get_timeline(
    deployment: Deployed, caller: access.Reader, id: str, attempt: AttemptNumber = None
) -> Timeline:
    """The same as a list for each quantity; with over 32 workers, at fewer times."""
    return progress.timeline(deployment, caller, id, attempt)


@router.get("/jobs/{id}/preview")
def get_preview(deployment: Deployed, caller: access.Reader, id: str) -> Preview:
    """The cut flow and histograms so far, over all its parts. Empty once its report is final."""
    return progress.preview(deployment, caller, id)
