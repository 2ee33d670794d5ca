"""What the service says about jobs, files and nodes; the API sends these and clients read them."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from hepherd.domain.states import JobState
from hepherd.domain.telemetry import Failure, Sample


class Job(BaseModel):
    id: str
    name: str
    state: JobState
    terminal: bool = Field(description="The job has ended; only a retry changes its state.")
    waiting_reason: str | None = Field(description="Why a queued job has not started.")
    cancel_requested: bool
    error: Failure | None
    submitted_at: datetime
    started_at: datetime | None = Field(description="When the job's process began.")
    finished_at: datetime | None
    cores: int = Field(description="Booked for the job.")
    memory_bytes: int = Field(description="Booked for the job.")
    node: str | None
    attempt: int = Field(description="How many times the job has been given to a node.")
    labels: dict[str, str]
    priority: int
    events_done: int
    events_total: int | None = Field(description="Known once the inputs are open.")


class JobDetail(Job):
    spec: dict[str, Any] = Field(description="The job file, with its defaults filled in.")
    report: dict[str, Any] | None = Field(description="The content of report.json.")
    refused: bool = Field(description="It failed before any event, as the job itself is wrong.")


class OutputFile(BaseModel):
    path: str = Field(description="Relative to the job's folder.")
    bytes: int


class Node(BaseModel):
    name: str
    online: bool
    cores: int
    free_cores: int
    memory_bytes: int
    free_memory_bytes: int
    metrics_url: str
    last_seen_at: datetime


class Page[Item](BaseModel):
    items: list[Item]
    next_cursor: str | None = Field(description="Pass as `cursor` for more; null at the end.")


class JobPage(Page[Job]):
    """Newest first."""


class SamplePage(Page[Sample]):
    """Oldest first."""


class OutputPage(Page[OutputFile]):
    """By path."""


class NodePage(Page[Node]):
    """By name."""


class Problem(BaseModel):
    """An error, as RFC 9457 describes it."""

    title: str
    status: int
    code: str = Field(description="Stable, for programs.")
    detail: str = Field(description="For people. It starts with `place`, if there is one.")
    place: str | None = Field(default=None, description="Such as `steps[1].filter` or `line 3`.")
