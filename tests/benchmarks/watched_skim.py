"""hepherd's half skim at zstd:1, run so that it can be watched and disturbed."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import uproot
from runtime.command import Command, Job, Running, job_on_files

from benchmarks.case import Setting, WrongOutputError
from benchmarks.measure import SAMPLE_INTERVAL_SECONDS, children_cpu_seconds, pss_bytes
from benchmarks.nanoaod import grown_nanoaod
from benchmarks.toolchain import HEPHERD, WORK

IDLE_SECONDS = 2


class WatchedSkim:
    def __init__(self, running: Running, kept_events: np.ndarray, copies: int) -> None:
        self.running = running
        self._kept_events, self._copies = kept_events, copies
        self._cpu_before = children_cpu_seconds()
        self._workers_cpu_seconds, self._last_busy = 0.0, time.monotonic()

    def await_workers(self) -> None:
        self.running.until(lambda: self.running.called("hepherd-worker"))

    def has_ended(self) -> bool:
        return self.running.process.poll() is not None

    def workers_are_idle(self) -> bool:
        """Must be asked again and again: it compares with what it saw before."""
        used = sum(worker.cpu_times().user for worker in self.running.called("hepherd-worker"))
        if used != self._workers_cpu_seconds:
            self._workers_cpu_seconds, self._last_busy = used, time.monotonic()
        return time.monotonic() - self._last_busy > IDLE_SECONDS

    def peak_pss_bytes(self, until: Callable[[], bool]) -> int:
        """Of the runtime after the fork. The compiler's peak, or Python, would hide growth."""
        self.await_workers()
        command = psutil.Process(self.running.process.pid)
        peak = 0
        while not until():
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, pss_bytes(command.children(recursive=True)))
            time.sleep(SAMPLE_INTERVAL_SECONDS)
        return peak

    def watch_checkpoints(self) -> tuple[int, float]:
        """How many there were, and the supervisor's own CPU seconds. Watches until the job ends."""
        self.await_workers()
        [supervisor] = psutil.Process(self.running.process.pid).children()
        seen, cpu_seconds = set(), 0.0
        while not self.has_ended():
            with suppress(psutil.NoSuchProcess):
                times = supervisor.cpu_times()
                cpu_seconds = times.user + times.system
            with suppress(FileNotFoundError):
                seen.add((self.running.out / ".work" / "checkpoint").stat().st_mtime_ns)
            time.sleep(SAMPLE_INTERVAL_SECONDS)
        return len(seen), cpu_seconds

    def finish(self) -> float:
        """The CPU seconds of the whole command, if it wrote the right events."""
        self.running.process.wait()
        outcome = self.running.wait()
        if outcome.exit_code != 0:
            raise WrongOutputError(f"exit code {outcome.exit_code}:\n{outcome.stderr}")
        with uproot.open(outcome.out / "skim.root") as file:
            written = file["Events"]["event"].array(library="np")
        if not np.array_equal(written, np.tile(self._kept_events, self._copies)):
            raise WrongOutputError("the events differ from the input under the cut")
        return children_cpu_seconds() - self._cpu_before


@contextmanager
def watched_skim(
    setting: Setting, copies: int, execution: Job | None = None
) -> Iterator[WatchedSkim]:
    """Starts the skim on the benchmark's input, given `copies` times."""
    source = grown_nanoaod(setting.events)
    with uproot.open(source) as file:
        columns = file["Events"].arrays(["event", "MET_pt"], library="np")
    min_met = float(np.quantile(columns["MET_pt"], 0.5, method="lower"))
    job = job_on_files([source] * copies, {"filter": f"MET_pt > {min_met}"}) | {
        "streams": {"skim": {"compression": "zstd:1"}},
        "execution": {"workers": setting.cores} | (execution or {}),
    }
    with (
        TemporaryDirectory(dir=WORK) as folder,
        Command(HEPHERD, Path(folder)).launch(job) as running,
    ):
        yield WatchedSkim(running, columns["event"][columns["MET_pt"] > min_met], copies)
