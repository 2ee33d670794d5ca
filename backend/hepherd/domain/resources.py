"""The sections of a job file that only the service reads."""

from contextlib import suppress
from typing import Annotated, Literal, Self

from pydantic import Field, PlainValidator, model_validator

from hepherd.domain.fields import (
    MAX_COUNT,
    MAX_WORKERS,
    Bytes,
    Count,
    Labels,
    Seconds,
    Section,
    Text,
    matching,
)
from hepherd.domain.quantities import parse_size

MAX_TASKS = 1000
SOFTWARE_PATTERN = r"[A-Za-z0-9][A-Za-z0-9._-]{0,49}"

SoftwareName = Annotated[Text, matching(SOFTWARE_PATTERN, "a name that 'hepherd nodes' lists")]


def _size_or_auto(value: object) -> int | Literal["auto"]:
    if value == "auto":
        return "auto"
    with suppress(ValueError):
        if 0 < (size := parse_size(value)) <= MAX_COUNT:
            return size
    raise ValueError("expected auto, or a size such as 500MB or 4GiB")


_Memory = Annotated[
    int | Literal["auto"], PlainValidator(_size_or_auto, json_schema_input_type=float | str)
]


class Resources(Section):
    """What the service books for each task of the job. `hepherd run` books nothing."""

    cores: Annotated[Count, Field(ge=1, le=MAX_WORKERS)] | None = None
    memory: _Memory | None = None
    max_memory: Bytes | None = None  # the most that a scout or a retry may book
    time: Seconds | None = None
    node_labels: Labels | None = None

    @model_validator(mode="after")
    def _check_memory(self) -> Self:
        if isinstance(self.memory, int) and self.memory > (self.max_memory or self.memory):
            raise ValueError("max_memory must be at least memory.")
        return self


class Split(Section):
    tasks: Annotated[Count, Field(ge=1, le=MAX_TASKS)]
    merge: bool = True


class Output(Section):
    dir: Text
