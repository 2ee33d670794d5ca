"""What a node and the API say to each other.

Each heartbeat lists every attempt that the node holds, and each reply every attempt that it should
run. So either side can miss any message and be right again after the next.
"""

from typing import Annotated, Any, Final, Literal

from pydantic import AwareDatetime, BaseModel, Field

from hepherd.domain.fields import MAX_COUNT
from hepherd.domain.telemetry import Finished, Sample

HEARTBEAT_SECONDS: Final = 1.0
NODE_NAME_PATTERN: Final = r"^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$"


class Registration(BaseModel):
    version: Literal[1] = 1
    name: Annotated[str, Field(pattern=NODE_NAME_PATTERN)]
    cores: Annotated[int, Field(ge=1, le=1_000_000)]
    memory_bytes: Annotated[int, Field(ge=1, le=MAX_COUNT)]
    metrics_url: Annotated[str, Field(pattern=r"^http://[\w.:\[\]-]+/metrics$")]


class Admission(BaseModel):
    """`epoch` rises each time that a name registers; only its latest holder is listened to."""

    epoch: int


class AttemptReport(BaseModel):
    job_id: str
    number: int
    started_at: AwareDatetime | None
    samples: dict[int, Sample] = Field(description="Those not yet acknowledged, by serial number.")
    outcome: Finished | None


class Heartbeat(BaseModel):
    name: Annotated[str, Field(pattern=NODE_NAME_PATTERN)]
    epoch: int
    sequence: int = Field(description="Rises, so that a heartbeat that was overtaken is refused.")
    attempts: list[AttemptReport]
    leaving: bool = False


class Assignment(BaseModel):
    job_id: str
    number: int
    spec: dict[str, Any]
    cores: int
    folder: str
    earlier_folders: list[str] = Field(description="Of the earlier attempts, latest first.")
    data_roots: list[str]


class Orders(BaseModel):
    """The node stops whatever is not in `run`, and everything before its lease runs out."""

    run: list[Assignment]
    lease_seconds: float
