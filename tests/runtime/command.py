"""Runs the `hepherd` command, and holds every run to ending and to leaving no process."""

import json
import os
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import psutil

type Job = dict[str, Any]

HANG_SECONDS = 120


@dataclass(frozen=True)
class Outcome:
    exit_code: int
    stdout: str
    stderr: str
    out: Path

    @property
    def report(self) -> dict[str, Any]:
        return json.loads((self.out / "report.json").read_text())


class Running:
    """A command that leads its own process session, by which its descendants are known."""

    def __init__(self, process: subprocess.Popen[bytes], folder: Path) -> None:
        self.process = process
        self.folder = folder

    def processes(self) -> list[psutil.Process]:
        found = []
        for process in psutil.process_iter():
            with suppress(ProcessLookupError, psutil.NoSuchProcess):
                ours = os.getsid(process.pid) == self.process.pid
                if ours and process.status() != psutil.STATUS_ZOMBIE:
                    found.append(process)
        return found

    def named(self) -> list[tuple[str, psutil.Process]]:
        found = []
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                found.append((process.name(), process))
        return found

    def wait(self) -> Outcome:
        exit_code = self.process.wait(HANG_SECONDS)
        deadline = time.monotonic() + 10
        while left := self.processes():
            assert time.monotonic() < deadline, f"processes outlived the command: {left}"
            time.sleep(0.02)
        printed = ((self.folder / name).read_text() for name in ("stdout", "stderr"))
        return Outcome(exit_code, *printed, self.folder / "out")


class Command:
    """Job files go in `folder`, so relative paths start there. Each call has its own subfolder."""

    def __init__(self, executable: Path, folder: Path) -> None:
        self._executable = executable
        self._folder = folder

    def job_file(self, job: Job | str) -> Path:
        path = self._folder / "job.yaml"
        path.write_text(job if isinstance(job, str) else json.dumps(job))
        return path

    @contextmanager
    def start(self, *arguments: str | Path, under: Sequence[str] = ()) -> Iterator[Running]:
        folder = Path(mkdtemp(dir=self._folder, prefix="call-"))
        with (folder / "stdout").open("wb") as stdout, (folder / "stderr").open("wb") as stderr:
            process = subprocess.Popen(
                [*under, self._executable, *arguments],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        running = Running(process, folder)
        try:
            yield running
        finally:
            for left in running.processes():
                with suppress(psutil.NoSuchProcess):
                    left.kill()
            process.wait()

    def call(self, *arguments: str | Path, under: Sequence[str] = ()) -> Outcome:
        with self.start(*arguments, under=under) as running:
            return running.wait()

    def attempt(self, job: Job | str, *options: str, under: Sequence[str] = ()) -> Outcome:
        return self.call("run", self.job_file(job), "--out", "out", *options, under=under)

    def run(self, job: Job | str, workers: int = 2) -> Outcome:
        """Runs a job that must succeed."""
        outcome = self.attempt(job, "--workers", str(workers))
        assert outcome.exit_code == 0, outcome.stderr
        return outcome


def job_on(source: Path | int, *steps: Job, **sections: Any) -> Job:
    """A job on a file or on that many empty events; by default it has one stream, `all`."""
    where = {"events": source} if isinstance(source, int) else {"files": [str(source)]}
    return {"input": where, "steps": list(steps), "streams": {"all": {}}} | sections
