"""Conditions: files that each hold for an interval of runs."""

from itertools import pairwise
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from hepherd.domain.fields import Count, OutputName, Section, Text

MAX_CONDITIONS = 64
MAX_INTERVALS = 10_000


def _two_numbers(value: object) -> object:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise ValueError("expected [first, last]")
    return value


class Interval(Section):
    runs: Annotated[tuple[Count, Count], BeforeValidator(_two_numbers)]
    file: Text

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        first, last = self.runs
        if first > last:
            raise ValueError(f"runs is [first, last], and {first} comes after {last}.")
        return self


def _without_overlap(intervals: list[Interval]) -> list[Interval]:
    by_first_run = sorted(enumerate(intervals), key=lambda item: item[1].runs)
    for (i, earlier), (j, later) in pairwise(by_first_run):
        if later.runs[0] <= earlier.runs[1]:
            raise ValueError(
                f"run {later.runs[0]} is in both interval {i}, {list(earlier.runs)}, and interval "
                f"{j}, {list(later.runs)}. An interval includes both its ends."
            )
    return intervals


Intervals = Annotated[
    list[Interval], Field(min_length=1, max_length=MAX_INTERVALS), AfterValidator(_without_overlap)
]
Conditions = Annotated[dict[OutputName, Intervals], Field(max_length=MAX_CONDITIONS)]
