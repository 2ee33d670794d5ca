"""Lists jobs, and says which have changed."""

import hashlib
from collections.abc import Collection
from dataclasses import replace

from hepherd.db import listing
from hepherd.domain.callers import Caller
from hepherd.domain.listing import JobFilter, JobOrder
from hepherd.domain.records import JobPage, LiveUpdate
from hepherd.services.deployment import Deployment
from hepherd.services.jobs import summaries


def search(
    deployment: Deployment,
    caller: Caller,
    wanted: JobFilter,
    order: JobOrder,
    cursor: int | None,
    limit: int,
) -> JobPage:
    if wanted.owner is not None and not caller.sees(wanted.owner):
        return JobPage(items=[], next_cursor=None)
    if not caller.sees_all_jobs:
        wanted = replace(wanted, owner=caller.name)
    with deployment.database.transaction() as session:
        rows = listing.page(session, wanted, order, cursor, limit + 1)
        return JobPage(
            items=summaries(session, rows[:limit]),
            next_cursor=str(rows[limit - 1].serial) if len(rows) > limit else None,
        )


def present(deployment: Deployment, caller: Caller, job_ids: Collection[str]) -> LiveUpdate:
    """Leaves out a job that the caller may not see."""
    with deployment.database.transaction() as session:
        stamp = listing.stamp(session, None if caller.sees_all_jobs else caller.name)
        rows = [job for job in listing.by_id(session, job_ids) if caller.sees(job.owner)]
        digest = hashlib.sha256(stamp.encode()).hexdigest()[:16]
        return LiveUpdate(jobs=summaries(session, rows), listing=digest)
