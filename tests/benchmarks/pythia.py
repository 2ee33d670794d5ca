"""hepherd's generator against Pythia alone, on top pairs at 13.6 TeV.

Start-up is left out on every side. A peer times its own loop, and writes nothing. hepherd's time is
its report's `wall_seconds` less `initialise_seconds`, and so has the forks and the output.
"""

import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import uproot
from runtime.command import Command, Job, Outcome
from runtime.gate import Gate

from benchmarks.case import TIMES, Row, Setting, WrongOutputError
from benchmarks.measure import peak_pss_bytes
from benchmarks.still_memory import sampled
from benchmarks.toolchain import HEPHERD, TOOLS, WORK, compiler, output_of

SETTINGS = ["Beams:eCM = 13600", "Top:gg2ttbar = on", "Top:qqbar2ttbar = on"]
EVENTS_PER_CORE = 700
WORKERS = 8
MB = 10**6
STREAMS: dict[str, Job] = {
    "event-level columns": {"drop": ["Particle_*"]},
    "all particles": {},
}


@dataclass(frozen=True)
class _Run:
    events: int
    events_per_second: float
    particles: int


def throughput(setting: Setting, repeats: int) -> list[Row]:
    each = max(20, round(EVENTS_PER_CORE * setting.scale))
    contenders: dict[str, Callable[[int, int, int], _Run]] = {
        **{written: partial(_hepherd, written) for written in STREAMS},
        "independent bare loops": _independent_loops,
        "PythiaParallel": _parallel,
    }
    names = list(contenders)
    runs: dict[str, list[_Run]] = {name: [] for name in names}
    for repeat in range(repeats):
        first = repeat % len(names)  # in turns, against the machine's drift
        for name in names[first:] + names[:first]:
            runs[name].append(contenders[name](setting.cores, each, 1 + repeat))
            rate = runs[name][-1].events_per_second
            print(f"Pythia: {name}: {rate:.1f} events/s", file=sys.stderr)
    return [
        _compared(
            f"Pythia, writing {written}: throughput against {peer}", runs[written], theirs, to
        )
        for written, to in zip(STREAMS, (0.95, None), strict=True)
        for peer, theirs in runs.items()
        if peer not in STREAMS
    ]


def worker_memory(setting: Setting, _repeats: int) -> list[Row]:
    events = WORKERS * max(10, round(100 * setting.scale))
    rows = []
    for written in STREAMS:
        one, many = (_job_peak(_job(written, events, 1), workers) for workers in (1, WORKERS))
        rows.append(_added(f"Pythia, writing {written}: PSS of each added worker", one, many, 20))
    with _scratch() as folder:
        one, many = (
            peak_pss_bytes(
                [[_bare(0, events // WORKERS, 1 + n) for n in range(count)]], Path(folder)
            )
            for count in (1, WORKERS)
        )
    return [*rows, _added("Pythia alone: PSS of each added process", one, many, None)]


def _added(title: str, one: int, many: int, bound: float | None) -> Row:
    basis = f"peaks of {many / MB:.0f} MB with {WORKERS} and {one / MB:.0f} MB with 1"
    return Row(title, (many - one) / (WORKERS - 1) / MB, bound, " MB", basis, "at most")


def _compared(title: str, ours: list[_Run], theirs: list[_Run], bound: float | None) -> Row:
    sizes = [sum(r.particles for r in rs) / sum(r.events for r in rs) for rs in (ours, theirs)]
    # Events differ in size by about 40%, so this is five standard deviations.
    if abs(sizes[0] / sizes[1] - 1) > 3 / sum(run.events for run in ours) ** 0.5:
        raise WrongOutputError(f"{title}: events have {sizes[0]} and {sizes[1]} particles")
    rates = [[run.events_per_second for run in runs] for runs in (ours, theirs)]
    ratios = [one / other for one, other in zip(*rates, strict=True)]
    basis = (
        f"{median(rates[0]):.0f} against {median(rates[1]):.0f} events/s;"
        f" median of {len(ratios)} paired ({min(ratios):.2f} to {max(ratios):.2f})"
    )
    return Row(title, median(ratios), bound, TIMES, basis, "at least")


def _job(written: str, events: int, seed: int) -> Job:
    source = {"pythia8": {"events": events, "settings": SETTINGS}}
    return {"seed": seed, "input": source, "streams": {"all": STREAMS[written]}}


def _particles(outcome: Outcome, job: Job) -> int:
    if outcome.exit_code != 0:
        raise WrongOutputError(outcome.stderr)
    with uproot.open(outcome.out / "all.root") as file:
        counts = file["Events"]["nParticle"].array(library="np")
    if len(counts) != job["input"]["pythia8"]["events"]:
        raise WrongOutputError(f"hepherd wrote {len(counts)} events")
    return int(counts.sum())


def _hepherd(written: str, cores: int, each: int, seed: int) -> _Run:
    job = _job(written, cores * each, seed)
    with _scratch() as folder:
        outcome = Command(HEPHERD, Path(folder)).attempt(job, "--workers", str(cores))
        particles, times = _particles(outcome, job), outcome.report["time"]
    seconds = times["wall_seconds"] - times["initialise_seconds"]
    return _Run(cores * each, cores * each / seconds, particles)


def _job_peak(job: Job, workers: int) -> int:
    """From the fork to the last event: a peak in starting or finishing would hide the workers."""
    with _scratch() as folder:
        gate = Gate(Path(folder), job["input"]["pythia8"]["events"] - 1)
        job = job | {"steps": [gate.step]}
        with Command(HEPHERD, Path(folder)).launch(job, "--workers", str(workers)) as running:
            running.until(lambda: running.called("hepherd-worker"))
            with sampled([running], interval_seconds=0.1) as samples:
                gate.next_arrival(running)
            gate.open()
            outcome = running.wait()
        _particles(outcome, job)
        if not all(worker["events"] for worker in outcome.report["workers"]):
            raise WrongOutputError("a worker had no event")
    return max(samples)


def _independent_loops(cores: int, each: int, seed: int) -> _Run:
    """Their rates are added, so none is charged for waiting for another."""
    loops = _figures([_bare(0, each, 1000 * seed + core) for core in range(cores)])
    rate = sum(each / loop["seconds"] for loop in loops)
    return _Run(cores * each, rate, sum(loop["particles"] for loop in loops))


def _parallel(cores: int, each: int, seed: int) -> _Run:
    [run] = _figures([_bare(cores, cores * each, 1000 * seed)])
    return _Run(cores * each, cores * each / run["seconds"], run["particles"])


def _figures(commands: list[list[str]]) -> list[dict[str, float]]:
    processes = [subprocess.Popen(line, stdout=subprocess.PIPE, text=True) for line in commands]
    printed = [process.communicate()[0] for process in processes]
    if any(process.returncode for process in processes):
        raise WrongOutputError(f"standalone Pythia failed: {printed}")
    return [json.loads(text.splitlines()[-1]) for text in printed]


def _bare(threads: int, events: int, seed: int) -> list[str]:
    seeding = ["Random:setSeed = on", f"Random:seed = {seed}"]
    return [str(_program()), str(threads), str(events), *SETTINGS, *seeding]


@cache
def _program() -> Path:
    built, prefix = WORK / "programs" / "bare_pythia", TOOLS.parent
    built.parent.mkdir(parents=True, exist_ok=True)
    source = Path(__file__).parent / "programs" / "bare_pythia.cpp"
    data = f'-DXMLDOC="{prefix}/share/Pythia8/xmldoc"'
    output_of(compiler(), "-O2", "-pthread", data, source, "-o", built, "-lpythia8")
    return built


def _scratch() -> TemporaryDirectory[str]:
    WORK.mkdir(parents=True, exist_ok=True)
    return TemporaryDirectory(dir=WORK)
