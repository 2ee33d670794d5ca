"""Draws a report's histograms as text."""

from collections.abc import Iterator
from typing import Any

from hepherd.cli.counts import counted
from hepherd.cli.printable import printable

_MAX_PLOTS = 3
_MAX_COLUMNS = 72
_ROWS = 6
_EIGHTHS = " ▁▂▃▄▅▆▇█"


def plots(report: dict[str, Any] | None) -> str:
    """Each plot is followed by an empty line. Empty if the report has none."""
    histograms = (report or {}).get("histograms") or {}
    shown = histograms.get("previews", [])[:_MAX_PLOTS]
    parts = ["\n".join(_lines(preview)) for preview in shown]
    if shown and (more := len(histograms["names"]) - len(shown)):
        parts.append(f"and {counted(more, 'more histogram')} in {histograms['path']}")
    return "".join(f"{part}\n\n" for part in parts)


def _lines(preview: dict[str, Any]) -> Iterator[str]:
    edges, values = preview["edges"], [value or 0 for value in preview["values"]]
    name = printable(preview["title"] or preview["name"])
    highest = max(values)
    if highest <= 0:
        yield f"{name}: no bin is above 0"
        return
    peak = values.index(highest)
    yield f"{name}: highest from {edges[peak]:g} to {edges[peak + 1]:g}, at {highest:.6g}"
    heights = [round(max(value, 0) / highest * _ROWS * 8) for value in _columns(values)]
    for row in reversed(range(_ROWS)):
        yield "".join(_EIGHTHS[min(max(height - 8 * row, 0), 8)] for height in heights).rstrip()
    low, high = f"{edges[0]:g} ", f" {edges[-1]:g}"
    yield low + "─" * (len(heights) - len(low) - len(high)) + high


def _columns(values: list[float]) -> list[float]:
    """Bins are drawn equally wide. Where several share a column, it shows the highest."""
    bins = len(values)
    if bins <= _MAX_COLUMNS:
        return [value for value in values for _ in range(_MAX_COLUMNS // bins)]
    group = -(-bins // _MAX_COLUMNS)
    return [max(values[first : first + group]) for first in range(0, bins, group)]
