"""The job file. `docs/job-file.md` is its reference."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from hepherd.domain.fields import (
    MAX_WORKERS,
    Bytes,
    Compression,
    Count,
    OutputName,
    Section,
    Text,
    Texts,
    Workers,
)
from hepherd.domain.steps import Step

MAX_INPUT_FILES = 1_000_000
MAX_STREAMS = 64


class Input(Section):
    files: Annotated[Texts, Field(min_length=1, max_length=MAX_INPUT_FILES)] | None = None
    tree: Text | None = None
    events: Count | None = None
    max_events: Count | None = None

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if (self.files is None) == (self.events is None):
            raise ValueError("give exactly one of files and events.")
        if self.events is not None and self.tree is not None:
            raise ValueError("tree names a tree in files, and events reads no file.")
        return self


class Stream(Section):
    filter: Text | None = None
    keep: Annotated[Texts, Field(min_length=1)] | None = None
    drop: Texts = Field(default_factory=list)
    compression: Compression = "zstd:5"


class Execution(Section):
    workers: Workers = "auto"
    schedule: Literal["queue", "round_robin"] = "queue"
    compress_in: Literal["auto", "workers", "writer"] = "auto"


class Resources(Section):
    """What the service books for the job. `hepherd run` books nothing."""

    cores: Annotated[Count, Field(ge=1, le=MAX_WORKERS)] | None = None
    memory: Bytes | None = None


class JobSpec(Section):
    version: Literal[1] = 1
    name: Annotated[Text, Field(max_length=200)] | None = None
    seed: Count = 1
    input: Input
    steps: list[Step] = Field(default_factory=list)
    streams: dict[OutputName, Stream] = Field(default_factory=dict, max_length=MAX_STREAMS)
    execution: Execution = Field(default_factory=Execution)
    resources: Resources = Field(default_factory=Resources)

    def with_workers(self, workers: int | Literal["auto"]) -> Self:
        execution = self.execution.model_copy(update={"workers": workers})
        return self.model_copy(update={"execution": execution})

    def document(self) -> dict[str, object]:
        """The job as JSON data, with its defaults filled in. `parse_spec` reads it back."""
        return self.model_dump(mode="json", exclude_none=True)
