"""Runs the contenders of one case, and holds hepherd's figures against its targets."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.case import HEPHERD, Case, Contender, Setting, Stages, Target, WrongOutputError
from benchmarks.measure import Timing, peak_pss_bytes, timed
from benchmarks.toolchain import WORK


@dataclass
class Figures:
    peak_pss_bytes: int
    file_bytes: int
    timings: list[Timing] = field(default_factory=list)

    @property
    def wall_seconds(self) -> float:
        return median(timing.wall_seconds for timing in self.timings)

    @property
    def cpu_seconds(self) -> float:
        return median(timing.cpu_seconds for timing in self.timings)


@dataclass(frozen=True)
class Verdict:
    target: Target
    ratio: float
    met: bool


@dataclass(frozen=True)
class Result:
    title: str
    figures: dict[str, Figures]
    verdicts: list[Verdict]


def race(case: Case, setting: Setting, repeats: int) -> Result:
    """One sampled run of each contender, which also warms the page cache; then the timed ones."""
    contenders = case.contenders(setting)
    figures = {}
    for contender in contenders:
        print(f"{case.title}: {contender.name}: memory and size", file=sys.stderr)
        figures[contender.name] = Figures(*_verified(contender, peak_pss_bytes))
    runners = [contender for contender in contenders if contender.timed]
    for repeat in range(repeats):
        # Taking turns, each time from another start, spreads the machine's drift over them all.
        start = repeat % len(runners)
        for contender in runners[start:] + runners[:start]:
            timing, _ = _verified(contender, timed)
            figures[contender.name].timings.append(timing)
            print(f"{case.title}: {contender.name}: {timing.wall_seconds:.2f} s", file=sys.stderr)
    return Result(case.title, figures, [judge(target, figures) for target in case.targets])


def judge(target: Target, figures: dict[str, Figures]) -> Verdict:
    ours, theirs = (getattr(figures[name], target.metric) for name in (HEPHERD, target.peer))
    ratio = target.ratio(ours, theirs)
    return Verdict(target, ratio, target.is_met(ratio))


def _verified[T](contender: Contender, measure: Callable[[Stages, Path], T]) -> tuple[T, int]:
    """The measurement of one run whose output is right, and the size of that output."""
    os.sync()  # the run before must not be written back during this one
    with TemporaryDirectory(dir=WORK) as folder:
        output = Path(folder) / contender.output
        try:
            measurement = measure(contender.stages, Path(folder))
            contender.verify(output)
        except WrongOutputError as error:
            raise WrongOutputError(f"{contender.name}: {error}") from None
        return measurement, output.stat().st_size
