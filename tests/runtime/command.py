"""Runs the `hepherd` command, and holds every run to ending and to leaving no process."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import psutil

from runtime.protocol import violations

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
        """Every report that a test reads is held to its schema."""
        report = json.loads((self.out / "report.json").read_text())
        assert not (found := violations("report", report)), found
        return report

    def failure(self, code: str) -> str:
        """The message of a job that must have failed with `code`, and published nothing."""
        assert self.exit_code == 1, self.stderr
        assert "Traceback" not in self.stderr
        report = self.report
        assert (report["status"], report["error"]["code"]) == ("failed", code), self.stderr
        assert not (published := list(self.out.glob("*.root"))), published
        return report["error"]["message"]


class Running:
    """A command that leads its own process session, by which its descendants are known."""

    def __init__(self, process: subprocess.Popen[bytes], folder: Path, out: Path) -> None:
        self.process = process
        self.folder = folder
        self.out = out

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

    def called(self, name: str) -> list[psutil.Process]:
        return [process for its_name, process in self.named() if its_name == name]

    def supervisors(self) -> list[psutil.Process]:
        """One, or none before it starts and after it ends."""
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(self.process.pid).children()
        return []

    def until[T](self, condition: Callable[[], T]) -> T:
        """Waits for a true value, which must come while the command runs."""
        deadline = time.monotonic() + HANG_SECONDS
        while not (value := condition()):
            assert self.process.poll() is None, self.wait().stderr
            assert time.monotonic() < deadline, self.named()
            time.sleep(0.01)
        return value

    def signal_group(self, number: int) -> None:
        os.killpg(self.process.pid, number)

    def wait(self) -> Outcome:
        exit_code = self.process.wait(HANG_SECONDS)
        deadline = time.monotonic() + 10
        while left := self.processes():
            assert time.monotonic() < deadline, f"processes outlived the command: {left}"
            time.sleep(0.02)
        printed = ((self.folder / name).read_text() for name in ("stdout", "stderr"))
        return Outcome(exit_code, *printed, self.out)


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
        out = arguments[arguments.index("--out") + 1] if "--out" in arguments else "out"
        running = Running(process, folder, folder / out)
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

    def launch(
        self, job: Job | str, *options: str, out: str | Path = "out", under: Sequence[str] = ()
    ) -> AbstractContextManager[Running]:
        return self.start("run", self.job_file(job), "--out", out, *options, under=under)

    def attempt(
        self, job: Job | str, *options: str, out: str | Path = "out", under: Sequence[str] = ()
    ) -> Outcome:
        with self.launch(job, *options, out=out, under=under) as running:
            return running.wait()

    def run(self, job: Job | str, workers: int = 2) -> Outcome:
        """Runs a job that must succeed."""
        outcome = self.attempt(job, "--workers", str(workers))
        assert outcome.exit_code == 0, outcome.stderr
        return outcome

    def resume(self, job: Job | str, out: Path, workers: int = 2) -> Outcome:
        """Resumes a job that must then succeed."""
        outcome = self.attempt(job, "--resume", "--workers", str(workers), out=out)
        assert outcome.exit_code == 0, outcome.stderr
        return outcome

    def refusal(self, job: Job | str, *options: str) -> str:
        """The message for a job that must be refused before it has a folder."""
        outcome = self.attempt(job, *options)
        assert outcome.exit_code == 2, outcome.stderr
        assert "Traceback" not in outcome.stderr
        assert not outcome.out.exists()
        return outcome.stderr


def job_on(source: Path | int, *steps: Job, **sections: Any) -> Job:
    """A job on a file or on that many empty events; by default it has one stream, `all`."""
    where = {"events": source} if isinstance(source, int) else {"files": [str(source)]}
    return {"input": where, "steps": list(steps), "streams": {"all": {}}} | sections


def job_on_files(files: Sequence[Path], *steps: Job, **settings: Any) -> Job:
    """A job with the stream `all`; `settings` are those of its `input`."""
    return job_on(0, *steps, input={"files": [str(file) for file in files]} | settings)
