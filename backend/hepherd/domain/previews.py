"""A job's results so far. The job's own code could have written them, so all is bounded."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

_Count = Annotated[int, Field(ge=0, lt=2**64)]
_Sum = float | None  # null where it is not finite


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Cut(_Model):
    name: str
    passed: _Count


class HistogramPreview(_Model):
    """Neighbouring bins are merged, to at most 200. A sum that is not finite is null."""

    name: str
    title: str
    x_label: str
    merged_bins: _Count = Field(description="How many of the file's bins each of these holds.")
    edges: list[float | None] = Field(min_length=2, max_length=201)
    values: list[_Sum]
    variances: list[_Sum] = Field(description="Sums of squared weights.")
    underflow: _Sum
    overflow: _Sum

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if not len(self.edges) - 1 == len(self.values) == len(self.variances):
            raise ValueError("expected one value for each bin")
        return self


class Preview(_Model):
    type: Literal["preview"] = "preview"
    events_read: _Count
    cutflow: list[Cut]
    histograms: list[HistogramPreview] = Field(max_length=50)


def summed(parts: Sequence[Preview]) -> Preview:
    """Of a split job's parts. One whose cuts or axes differ from the first's is left out."""
    if not parts:
        return Preview(events_read=0, cutflow=[], histograms=[])
    alike = [part for part in parts if _layout(part) == _layout(parts[0])]
    cuts = zip(*(part.cutflow for part in alike), strict=True)
    histograms = zip(*(part.histograms for part in alike), strict=True)
    return Preview.model_construct(
        events_read=sum(part.events_read for part in alike),
        cutflow=[
            same[0].model_copy(update={"passed": sum(c.passed for c in same)}) for same in cuts
        ],
        histograms=list(map(_summed_histogram, histograms)),
    )


def _layout(preview: Preview) -> object:
    return [cut.name for cut in preview.cutflow], [(h.name, h.edges) for h in preview.histograms]


def _summed_histogram(same: Sequence[HistogramPreview]) -> HistogramPreview:
    sums = {
        "values": list(map(_total, zip(*(h.values for h in same), strict=True))),
        "variances": list(map(_total, zip(*(h.variances for h in same), strict=True))),
        "underflow": _total([h.underflow for h in same]),
        "overflow": _total([h.overflow for h in same]),
    }
    return same[0].model_copy(update=sums)


def _total(sums: Sequence[_Sum]) -> _Sum:
    return None if None in sums else sum(filter(None, sums), 0.0)
