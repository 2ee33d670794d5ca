"""The routes for users, as methods."""

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from hepherd.client.connection import Connection, RequestError, UnreachableError
from hepherd.domain.job import Spec
from hepherd.domain.records import JobDetail, JobPage, NodePage, OutputPage
from hepherd.domain.states import JobState

_POLL_SECONDS = 0.25
_PATIENCE_SECONDS = 60


class ServiceClient:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def submit(
        self, spec: Spec, labels: Mapping[str, str] | None = None, priority: int = 0
    ) -> JobDetail:
        """The paths in `spec` must be absolute, as `load_job` leaves them."""
        body = json.dumps({"spec": spec.document(), "labels": labels or {}, "priority": priority})
        headers = {"Content-Type": "application/json"}
        return self._connection.call(JobDetail, "POST", "/jobs", content=body, headers=headers)

    def jobs(self, states: Sequence[JobState], labels: Sequence[str], limit: int) -> JobPage:
        query = {"state": list(states), "label": list(labels), "limit": limit}
        return self._connection.call(JobPage, "GET", "/jobs", params=query)

    def job(self, job_id: str) -> JobDetail:
        return self._connection.call(JobDetail, "GET", _route(job_id))

    def follow(self, job_id: str) -> Iterator[JobDetail]:
        """Yields the job again and again until it has ended. Outlasts a restart of the service."""
        answered_at = time.monotonic()
        while True:
            try:
                job = self.job(job_id)
            except UnreachableError:
                if time.monotonic() - answered_at > _PATIENCE_SECONDS:
                    raise
            else:
                answered_at = time.monotonic()
                yield job
                if job.terminal:
                    return
            time.sleep(_POLL_SECONDS)

    def cancel(self, job_id: str) -> JobDetail:
        return self._connection.call(JobDetail, "POST", f"{_route(job_id)}/cancel")

    def retry(self, job_id: str) -> JobDetail:
        return self._connection.call(JobDetail, "POST", f"{_route(job_id)}/retry")

    def outputs(self, job_id: str) -> OutputPage:
        return self._connection.call(OutputPage, "GET", f"{_route(job_id)}/outputs")

    def download(self, job_id: str, path: str, folder: Path) -> None:
        """Writes `folder / path`, which gets its name only when it is complete."""
        if Path(path).is_absolute() or ".." in Path(path).parts:
            raise RequestError("bad_path", f"the service named a file outside the job: '{path}'.")
        target = folder / path
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{target.name}.partial")
        try:
            with (
                self._connection.stream("GET", f"{_route(job_id)}/outputs/{quote(path)}") as reply,
                partial.open("wb") as file,
            ):
                file.writelines(reply.iter_bytes())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)

    def nodes(self) -> NodePage:
        return self._connection.call(NodePage, "GET", "/nodes")


def _route(job_id: str) -> str:
    if not (job_id.isascii() and job_id.isalnum() and len(job_id) <= 100):
        raise RequestError("unknown_job", f"there is no job {job_id!r}: see 'hepherd jobs'.")
    return f"/jobs/{job_id}"
