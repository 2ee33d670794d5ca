"""The results as Markdown."""

from collections.abc import Iterable, Iterator, Sequence

from benchmarks.overheads import Overhead
from benchmarks.race import Result

_TIMES = "\N{MULTIPLICATION SIGN}"
_WORDING = {
    "wall_seconds": ("speed", "at least"),
    "peak_pss_bytes": ("peak PSS", "below"),
    "file_bytes": ("file size", "at most"),
}


def markdown(
    results: Sequence[Result], overheads: Sequence[Overhead], conditions: dict[str, str]
) -> str:
    figures = ["Case", "Contender", "Wall s (range)", "CPU s", "Peak PSS MB", "File MB"]
    targets = ["Case", "hepherd's", "Against", "Measured", "Target", "Verdict"]
    costs = ["Overhead", "Measured", "From", "Target", "Verdict"]
    parts = []
    if results:
        parts += [_table(figures, _figure_rows(results)), _table(targets, _target_rows(results))]
    if overheads:
        parts.append(_table(costs, map(_overhead_row, overheads)))
    parts.append("\n".join(f"- {name}: {value}" for name, value in conditions.items()))
    return "\n\n".join(parts)


def _figure_rows(results: Sequence[Result]) -> Iterator[list[str]]:
    for result in results:
        for name, figures in result.figures.items():
            wall = cpu = "not timed"
            if walls := [timing.wall_seconds for timing in figures.timings]:
                wall = f"{figures.wall_seconds:.2f} ({min(walls):.2f} to {max(walls):.2f})"
                cpu = f"{figures.cpu_seconds:.1f}"
            sizes = f"{figures.peak_pss_bytes / 1e6:.0f}", f"{figures.file_bytes / 1e6:.2f}"
            yield [result.title, name, wall, cpu, *sizes]


def _target_rows(results: Sequence[Result]) -> Iterator[list[str]]:
    for result in results:
        for verdict in result.verdicts:
            what, relation = _WORDING[verdict.target.metric]
            yield [
                result.title,
                what,
                verdict.target.peer,
                f"{verdict.ratio:.2f}{_TIMES}",
                f"{relation} {verdict.target.bound:g}{_TIMES}",
                _verdict(verdict.met),
            ]


def _overhead_row(overhead: Overhead) -> list[str]:
    return [
        overhead.title,
        f"{overhead.measured:.2f}{overhead.unit}",
        overhead.basis,
        f"below {overhead.bound:g}{overhead.unit}",
        _verdict(overhead.met),
    ]


def _verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
