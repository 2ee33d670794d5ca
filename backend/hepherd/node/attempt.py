"""One run of a job on this node, watched by a thread of its own."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from hepherd.data_roots import permitted_inputs
from hepherd.domain.errors import BadJobError, HepherdError
from hepherd.domain.heartbeat import Assignment, AttemptReport
from hepherd.domain.job import JobSpec
from hepherd.domain.telemetry import Failure, Finished, Sample
from hepherd.domain.validation import parse_spec, without_service
from hepherd.inputs import JobInputs
from hepherd.node import carry_over
from hepherd.runtime.process import RuntimeProcess

STOP_SECONDS = 5.0  # from SIGTERM to SIGKILL

# The runtime's advice for these names a flag of `hepherd run`.
_CANNOT_RESUME = ("job_changed", "input_changed", "checkpoint_damaged")

_log = logging.getLogger(__name__)


class Attempt:
    """Calls `changed`, from its thread, when the runtime has begun and when it has ended."""

    def __init__(self, assignment: Assignment, changed: Callable[[], None]) -> None:
        self.assignment = assignment
        self.latest: Sample | None = None
        self.ended_at: float | None = None  # on the monotonic clock
        self._changed = changed
        self._lock = threading.Lock()
        self._process: RuntimeProcess | None = None
        self._started_at: datetime | None = None
        self._unsent: dict[int, Sample] = {}
        self._outcome: Finished | None = None
        self._stop_cause: Failure | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._watch, name=assignment.job_id, daemon=True)
        self._thread.start()

    def report(self) -> AttemptReport:
        with self._lock:
            return AttemptReport(
                job_id=self.assignment.job_id,
                number=self.assignment.number,
                started_at=self._started_at,
                samples=dict(self._unsent),
                outcome=self._outcome,
            )

    def acknowledge(self, report: AttemptReport) -> None:
        with self._lock:
            for serial in report.samples:
                del self._unsent[serial]

    def stop(self, cause: Failure) -> None:
        """Returns at once. Unless the job succeeds first, it ends with the first `cause` given."""
        with self._lock:
            if self._stop_cause is not None or self._outcome is not None:
                return
            self._stop_cause = cause
            self._stopping.set()
            if self._process is not None:
                self._process.terminate()
                killer = threading.Timer(STOP_SECONDS, self._process.kill)
                killer.daemon = True
                killer.start()

    def join(self) -> None:
        """Waits, for a bounded time, for an attempt that was told to stop."""
        self._thread.join(STOP_SECONDS + 2)

    def _watch(self) -> None:
        try:
            outcome = self._run()
        except HepherdError as error:
            refused = isinstance(error, BadJobError)
            outcome = _ended("refused" if refused else "failed", error.code, error.message)
        except Exception as error:  # whatever it was, the job must end
            _log.exception("job %s", self.assignment.job_id)
            if self._process is not None:
                self._process.kill()
            outcome = _ended("failed", "node_error", f"the node could not run the job: {error}")
        with self._lock:
            if self._stop_cause is not None and outcome.status != "succeeded":
                outcome = outcome.model_copy(update={"error": self._stop_cause})
            self._outcome = outcome
            self.ended_at = time.monotonic()
        _log.info("job %s: %s", self.assignment.job_id, outcome.status)
        self._changed()

    def _run(self) -> Finished:
        spec = without_service(parse_spec(self.assignment.spec))
        spec = spec.with_execution(workers=self.assignment.workers)
        inputs = permitted_inputs(spec, [Path(root) for root in self.assignment.data_roots])
        folder = Path(self.assignment.folder)
        folder.parent.mkdir(parents=True, exist_ok=True)
        earlier = [Path(path) for path in self.assignment.earlier_folders]
        copied = carry_over.carry_over(earlier, folder, self._stopping)
        outcome = self._launch(spec, inputs, folder)
        if outcome.status == "succeeded":
            carry_over.remove_work(earlier)
        elif outcome.status == "refused" and copied:
            carry_over.discard(folder)
        if (error := outcome.error) is not None and error.code in _CANNOT_RESUME:
            message = f"{error.message} To start again in the service, submit a new job."
            return outcome.model_copy(update={"error": Failure(code=error.code, message=message)})
        return outcome

    def _launch(self, spec: JobSpec, inputs: JobInputs, folder: Path) -> Finished:
        startup_log = folder.with_name(f"{folder.name}.log")  # the runtime makes `folder` itself
        with startup_log.open("wb") as log, self._lock:
            if self._stop_cause is not None:
                return Finished(status="interrupted")
            self._process = RuntimeProcess.run(spec, inputs, folder, "resume", log=log)
            self._started_at = datetime.now(UTC)
        self._changed()
        outcome = self._collect(self._process)
        if not startup_log.stat().st_size:
            startup_log.unlink()
        elif outcome.status != "refused":
            (folder / "logs").mkdir(parents=True, exist_ok=True)
            startup_log.replace(folder / "logs" / "launch.log")
        return outcome

    def _collect(self, process: RuntimeProcess) -> Finished:
        for serial, message in enumerate(process.messages()):
            if isinstance(message, Finished):
                return message
            with self._lock:
                self.latest = self._unsent[serial] = message
        raise AssertionError("a runtime's messages end with Finished")


def _ended(status: Literal["refused", "failed"], code: str, message: str) -> Finished:
    text = message.encode(errors="backslashreplace").decode()  # a file's name may not be UTF-8
    return Finished(status=status, error=Failure(code=code, message=text))
