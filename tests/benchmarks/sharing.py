"""Whether what is built or loaded after a job has begun is still held only once."""

import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np
import uproot
from runtime.command import Command, Job, Outcome, job_on
from runtime.gate import Gate

from benchmarks.case import Row, Setting, WrongOutputError
from benchmarks.still_memory import sampled
from benchmarks.toolchain import HEPHERD, WORK

WORKERS = 8
MB = 10**6
WORDS_PER_PAGE = 512
PAYLOADS = 4
_PROGRAMS = Path(__file__).parent / "programs"


def lazy_tables(setting: Setting, _repeats: int) -> list[Row]:
    words, events_each = int(1000 * MB * setting.scale) // 8, 400
    events = WORKERS * events_each
    step = {"processor": str(_PROGRAMS / "lazy_tables.cpp"), "parameters": {"words": words}}
    forked = job_on(events, step, execution={"workers": WORKERS})
    independent = [
        job_on(0, step, execution={"workers": 0})
        | {"input": {"events": events, "first_event": first, "max_events": events_each}}
        for first in range(0, events, events_each)
    ]
    expected = np.arange(events) + _sum_of_pages(0, words)
    with _scratch() as folder:
        _compile(Path(folder), forked)
        ours, theirs = (_peak(Path(folder), jobs, expected) for jobs in ([forked], independent))
    basis = (
        f"{ours / MB:,.0f} MB against {theirs / MB:,.0f} MB for {WORKERS} serial jobs,"
        f" whose tables alone are {WORKERS * words * 8 / MB:,.0f} MB"
    )
    title = f"Peak PSS of {WORKERS} workers with {words * 8 / MB:,.0f} MB built on the first event"
    return [Row(title, 100 * ours / theirs, 20, "%", basis, "at most")]


def changing_conditions(setting: Setting, _repeats: int) -> list[Row]:
    words = int(500 * MB * setting.scale) // 8
    payload_mb = words * 8 / MB
    _, base = _conditions_memory(WORDS_PER_PAGE)
    samples, last = _conditions_memory(words)

    def added(title: str, pss: float, bound_in_copies: float) -> Row:
        basis = f"{pss / MB:,.0f} MB against {base / MB:,.0f} MB with payloads of one page"
        return Row(title, (pss - base) / MB, bound_in_copies * payload_mb, " MB", basis)

    subject = f"PSS that {PAYLOADS} payloads of {payload_mb:,.0f} MB add to {WORKERS} workers"
    return [
        added(f"{subject}: peak", max(samples), 2.2),
        added("The same: median over the event loop", median(samples), 1.1),
        added("The same: in the last event", last, 1.1),
    ]


def _conditions_memory(words: int) -> tuple[list[int], int]:
    """The samples up to the last event, and one taken while the job is held in that event."""
    events_each = 1500
    events = PAYLOADS * events_each
    with _scratch() as name:
        folder = Path(name)
        for run in range(PAYLOADS):
            np.arange(run, run + words, dtype=np.uint64).tofile(folder / f"{run}.bin")
        gate = Gate(folder, events - 1)
        job = job_on(
            events,
            {"define": {"run": f"entry_ / {events_each}"}},
            {"processor": str(_PROGRAMS / "read_payload.cpp")},
            gate.step,
            conditions={"payload": [{"runs": [n, n], "file": f"{n}.bin"} for n in range(PAYLOADS)]},
            execution={"workers": WORKERS},
        )
        _compile(folder, job)
        with Command(HEPHERD, folder).launch(job) as running:
            with sampled([running], interval_seconds=0.1) as samples:
                running.until(lambda: running.called("hepherd-worker"))
                first = len(samples)
                gate.next_arrival(running)
                last = len(samples)
                time.sleep(1)  # for the other workers to end their ranges
                held = len(samples)
                running.until(lambda: len(samples) > held)
            gate.open()
            outcome = running.wait()
        sums = np.repeat([_sum_of_pages(run, words) for run in range(PAYLOADS)], events_each)
        _verify([outcome], np.arange(events) + sums, all_work=words > WORDS_PER_PAGE)
    return samples[first : last + 1], samples[-1]


def _peak(folder: Path, jobs: list[Job], expected: np.ndarray) -> int:
    """Of jobs that run at the same time, with their commands."""
    with ExitStack() as stack:
        commands = [Command(HEPHERD, Path(mkdtemp(dir=folder))) for _ in jobs]
        launched = [stack.enter_context(c.launch(j)) for c, j in zip(commands, jobs, strict=True)]
        with sampled(launched, interval_seconds=0.5) as samples:
            for running in launched:
                running.process.wait()
        _verify([running.wait() for running in launched], expected, all_work=True)
    return max(samples)


def _scratch() -> TemporaryDirectory[str]:
    WORK.mkdir(parents=True, exist_ok=True)
    return TemporaryDirectory(dir=WORK)


def _compile(folder: Path, job: Job) -> None:
    """So that no compiler is among the processes that are measured."""
    command = Command(HEPHERD, folder)
    if (outcome := command.call("check", command.job_file(job))).exit_code != 0:
        raise WrongOutputError(outcome.stderr)


def _sum_of_pages(first_value: int, words: int) -> int:
    return sum(range(first_value, first_value + words, WORDS_PER_PAGE))


def _verify(outcomes: list[Outcome], expected: np.ndarray, all_work: bool) -> None:
    written = []
    for outcome in outcomes:
        if outcome.exit_code != 0:
            raise WrongOutputError(f"exit code {outcome.exit_code}:\n{outcome.stderr}")
        if all_work and not all(worker["events"] for worker in outcome.report["workers"]):
            raise WrongOutputError("a worker had no event, so it read nothing")
        with uproot.open(outcome.out / "all.root") as file:
            written.append(file["Events"]["sum"].array(library="np"))
    if not np.array_equal(np.concatenate(written), expected):
        raise WrongOutputError("the sums are not those of every page")
