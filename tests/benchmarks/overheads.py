"""What surviving faults costs: the rows in which hepherd is measured against itself."""

import math
import os
import sys
import time
from collections.abc import Callable
from statistics import median

from benchmarks.case import TIMES, Row, Setting, WrongOutputError
from benchmarks.watched_skim import watched_skim
from hepherd.domain.job import Execution

MIB = 2**20
DEFAULT_INTERVAL_SECONDS = Execution().checkpoint_interval
NEVER = {"checkpoint_interval": "1d"}


def frequent_checkpoints(setting: Setting, repeats: int) -> Row:
    return _checkpoint_cost(setting, 1, copies=_copies_lasting(5, setting), pairs=repeats)


def default_checkpoints(setting: Setting, repeats: int) -> Row:
    """A run must outlast the interval to have any cost, so there are fewer pairs."""
    copies = _copies_lasting(1.25 * DEFAULT_INTERVAL_SECONDS, setting)
    return _checkpoint_cost(setting, DEFAULT_INTERVAL_SECONDS, copies, math.ceil(repeats / 3))


def long_input(setting: Setting, _repeats: int) -> Row:
    usual, long = (_peak_bytes(setting, copies) for copies in (1, 10))
    basis = f"{long / MIB:.0f} MiB against {usual / MIB:.0f} MiB"
    return Row("Memory with ten times the input", long / usual, 1.2, TIMES, basis)


def stalled_writer(setting: Setting, _repeats: int) -> Row:
    copies = 3  # so that the output is several times the budget
    usual = _peak_bytes(setting, copies)
    with watched_skim(setting, copies) as skim:
        [writer] = skim.running.until(lambda: skim.running.called("hepherd-writer"))
        writer.suspend()
        stalled = skim.peak_pss_bytes(until=skim.workers_are_idle)
        writer.resume()
        stalled = max(stalled, skim.peak_pss_bytes(until=skim.has_ended))
        skim.finish()
    basis = f"{stalled / MIB:.0f} MiB against {usual / MIB:.0f} MiB"
    budget = 64 + 16 * setting.cores
    return Row("Memory added by a stopped writer", (stalled - usual) / MIB, budget, " MiB", basis)


def stop_time(setting: Setting, repeats: int) -> Row:
    seconds = []
    for repeat in range(repeats):
        with watched_skim(setting, copies=1000) as skim:
            skim.await_workers()
            time.sleep(1 + repeat * 0.37)  # at different places in a cluster
            started = time.perf_counter()
            skim.running.process.terminate()
            skim.running.process.wait()
            seconds.append(time.perf_counter() - started)
            report = skim.running.wait().report
        if (report["status"], report["resumable"]) != ("interrupted", True):
            raise WrongOutputError(f"SIGTERM left no checkpoint: {report.get('error')}")
    return Row("From SIGTERM to exit", max(seconds), 5, " s", f"the slowest of {repeats}")


def _checkpoint_cost(setting: Setting, interval_seconds: float, copies: int, pairs: int) -> Row:
    """The supervisor does all of a checkpoint's work, so its time is compared. That of the whole
    command is shown too, but varies between equal runs by more than the target."""
    title = f"CPU time added by a checkpoint every {interval_seconds:g} s"
    ways = {"with": {"checkpoint_interval": interval_seconds}, "without": NEVER}
    costs, whole_costs, counts = [], [], []
    for pair in range(pairs):
        cpu_seconds, supervisor_seconds, checkpoints = {}, {}, {}
        for way in sorted(ways, reverse=pair % 2 == 1):  # in turns, against the machine's drift
            os.sync()
            with watched_skim(setting, copies, ways[way]) as skim:
                checkpoints[way], supervisor_seconds[way] = skim.watch_checkpoints()
                cpu_seconds[way] = skim.finish()
            print(f"{title}: {way}: {cpu_seconds[way]:.2f} CPU s", file=sys.stderr)
        if checkpoints["with"] <= checkpoints["without"]:
            raise WrongOutputError(f"{title}: the run made no checkpoint")
        counts.append(checkpoints["with"])
        added_seconds = supervisor_seconds["with"] - supervisor_seconds["without"]
        costs.append(100 * added_seconds / cpu_seconds["without"])
        whole_costs.append(100 * (cpu_seconds["with"] / cpu_seconds["without"] - 1))
    basis = (
        f"median of {pairs} paired ({min(costs):.1f} to {max(costs):.1f}%);"
        f" {median(counts):g} checkpoints in {cpu_seconds['with']:.0f} CPU s;"
        f" whole commands differ by {min(whole_costs):.1f} to {max(whole_costs):.1f}%"
    )
    return Row(title, median(costs), 3, "%", basis)


def _copies_lasting(seconds: float, setting: Setting) -> int:
    """How many times the input must be read for the event loop to take that long."""
    trial_copies = 2
    with watched_skim(setting, trial_copies) as skim:
        skim.finish()
        times = skim.running.wait().report["time"]
    return math.ceil(trial_copies * seconds / (times["wall_seconds"] - times["initialise_seconds"]))


def _peak_bytes(setting: Setting, copies: int) -> int:
    with watched_skim(setting, copies) as skim:
        peak = skim.peak_pss_bytes(until=skim.has_ended)
        skim.finish()
    return peak


OVERHEADS: dict[str, Callable[[Setting, int], Row]] = {
    "checkpoint-1s": frequent_checkpoints,
    "checkpoint-default": default_checkpoints,
    "long-input": long_input,
    "stalled-writer": stalled_writer,
    "sigterm": stop_time,
}
