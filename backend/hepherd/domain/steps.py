"""The steps of a job file."""

from itertools import pairwise
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from hepherd.domain.fields import ColumnName, Count, OutputName, Section, Text, unknown_key

MAX_BINS = 1_000_000


def _three_numbers(value: object) -> object:
    if not isinstance(value, list | tuple) or len(value) != 3:
        raise ValueError("expected [count, low, high]")
    return value


Bins = Annotated[
    tuple[Annotated[Count, Field(ge=1, le=MAX_BINS)], float, float], BeforeValidator(_three_numbers)
]


class Histogram(Section):
    name: OutputName
    value: Text
    bins: Bins | None = None
    edges: Annotated[list[float], Field(min_length=2, max_length=MAX_BINS + 1)] | None = None
    weight: Text | None = None
    title: Text | None = None

    @model_validator(mode="after")
    def _check_axis(self) -> Self:
        if (self.bins is None) == (self.edges is None):
            raise ValueError("give either bins: [count, low, high] or edges: [...].")
        if self.bins and self.bins[1] >= self.bins[2]:
            raise ValueError("bins is [count, low, high], and low must be below high.")
        if self.edges and any(low >= high for low, high in pairwise(self.edges)):
            raise ValueError("each of the edges must be above the one before.")
        return self


class FilterStep(Section):
    filter: Text
    name: Text | None = None


class DefineStep(Section):
    define: Annotated[dict[ColumnName, Text], Field(min_length=1)]
    name: Text | None = None


class HistogramStep(Section):
    histogram: Histogram
    name: Text | None = None


class LumiMaskStep(Section):
    lumi_mask: Text
    name: Text | None = None


STEP_KINDS = ["filter", "define", "histogram", "lumi_mask"]


def _check_kind(data: Any) -> Any:
    if isinstance(data, Section):
        return data
    if not isinstance(data, dict):
        raise ValueError("expected a step, such as 'filter: nMuon >= 2'")
    kinds = [key for key in data if key in STEP_KINDS]
    if len(kinds) > 1:
        raise ValueError(f"{' and '.join(kinds)} are separate steps: start each with its own '-'.")
    if not kinds:
        for key, value in data.items():
            if key != "name":
                raise unknown_key(key, value, [*STEP_KINDS, "name"])
        raise ValueError(f"a step needs one of: {', '.join(STEP_KINDS)}.")
    return data


def _tag(data: Any) -> str:
    keys = type(data).model_fields if isinstance(data, Section) else data
    return next(f"<{kind}>" for kind in STEP_KINDS if kind in keys)


Step = Annotated[
    Annotated[FilterStep, Tag("<filter>")]
    | Annotated[DefineStep, Tag("<define>")]
    | Annotated[HistogramStep, Tag("<histogram>")]
    | Annotated[LumiMaskStep, Tag("<lumi_mask>")],
    Discriminator(_tag),
    BeforeValidator(_check_kind),
]
