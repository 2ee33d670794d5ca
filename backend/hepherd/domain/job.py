"""The job file. `docs/job-file.md` is its reference."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from hepherd.domain.fields import (
    MAX_WORKERS,
    Bytes,
    ColumnValue,
    Compression,
    Count,
    OutputName,
    Seconds,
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
    file_list: Text | None = None
    tree: Text | None = None
    events: Count | None = None
    first_event: Count = 0
    max_events: Count | None = None
    event_id: Annotated[Texts, Field(min_length=1)] | None = None
    missing_columns: dict[Text, ColumnValue] | None = None

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if sum(source is not None for source in (self.files, self.file_list, self.events)) != 1:
            raise ValueError("give exactly one of files, file_list and events.")
        if self.events is not None and self.tree is not None:
            raise ValueError("tree names a tree in files, and events reads no file.")
        if self.events is not None and self.missing_columns:
            raise ValueError("missing_columns fills what files lack, and events reads no file.")
        return self


class Stream(Section):
    filter: Text | None = None
    keep: Annotated[Texts, Field(min_length=1)] | None = None
    drop: Texts = Field(default_factory=list)
    compression: Compression = "zstd:5"
    max_file_size: Bytes | None = None
    side_objects: bool = True


class Execution(Section):
    workers: Workers = "auto"
    schedule: Literal["queue", "round_robin"] = "queue"
    compress_in: Literal["auto", "workers", "writer"] = "auto"
    event_timeout: Seconds | None = None
    checkpoint_interval: Seconds = 30.0
    on_bad_event: Literal["fail", "skip"] = "fail"
    max_bad_events: Count = 10
    on_bad_file: Literal["fail", "skip"] = "fail"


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
