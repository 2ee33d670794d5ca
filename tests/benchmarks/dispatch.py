"""How soon the service starts a job, and how fast it drains small ones, against Slurm.

Each job prints the time, so both sides are measured with one clock at the same point. hepherd's
`started_at` is never later than that.
"""

import json
import random
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from e2e.harness import Service, eventually

from benchmarks import slurm
from benchmarks.case import TIMES, Row, Setting, WrongOutputError
from benchmarks.toolchain import HEPHERD

JOBS = 40
_SCRIPT = "date +%s.%N > began"
_JOB = {"command": ["sh", "-c", _SCRIPT]}


def against_slurm(setting: Setting, repeats: int) -> list[Row]:
    if not slurm.is_available():
        print("The Slurm case needs root, slurm-wlm, munge and iproute2.", file=sys.stderr)
        return []
    with TemporaryDirectory() as name:  # a short path, for munge's socket
        service = Service(HEPHERD, Path(name, "state"), f"--cores={setting.cores}")
        try:
            Path(name, "job.yaml").write_text(json.dumps(_JOB))
            by_rest = _delay(lambda: _began(service, service.submit(_JOB)), repeats)
            by_command = _delay(
                lambda: _began(service, service.cli("submit", f"{name}/job.yaml").stdout.strip()),
                repeats,
            )
            drain = median(_drain(service) for _ in range(repeats))
        finally:
            service.stop()
    (usual_delay, usual_drain), (tuned_delay, tuned_drain) = (
        _slurm_times(setting.cores, tuning, repeats) for tuning in ("", slurm.TUNING)
    )
    return [
        _row("Submit by REST to start, against a default Slurm", by_rest, usual_delay, 1 / 8),
        _row("The same, against a tuned Slurm", by_rest, tuned_delay),
        _row("`hepherd submit` to start, against a default Slurm", by_command, usual_delay),
        _row(f"Draining {JOBS} commands, against a tuned Slurm", drain, tuned_drain, 1 / 3),
        _row("The same, against a default Slurm", drain, usual_drain),
    ]


def _row(title: str, ours: float, theirs: float, bound: float | None = None) -> Row:
    return Row(title, ours / theirs, bound, TIMES, f"{ours:.3g} against {theirs:.3g} s", "at most")


def _delay(run_one: Callable[[], float], repeats: int) -> float:
    """Each comes after a pause of its own, as both sides also work on timers."""
    dice, delays = random.Random(1), []
    for _ in range(3 * repeats):
        time.sleep(dice.uniform(0.5, 3.5))
        submitted = time.time()
        delays.append(run_one() - submitted)
    return median(delays)


def _began(service: Service, job_id: str) -> float:
    time.sleep(0.3)  # so that polling does not take the cores from it
    if (job := service.ended(job_id))["state"] != "succeeded":
        raise WrongOutputError(str(job["error"]))
    return float(service.api.get(f"/api/v1/jobs/{job_id}/outputs/began").text)


def _drain(service: Service) -> float:
    def is_empty() -> bool:
        query = {"state": ["queued", "running"], "limit": 1}
        return not service.api.get("/api/v1/jobs", params=query).json()["items"]

    start = time.monotonic()
    job_ids = [service.submit(_JOB) for _ in range(JOBS)]
    eventually(is_empty, "the queue to drain")
    seconds = time.monotonic() - start
    if failed := [job for job in map(service.job, job_ids) if job["state"] != "succeeded"]:
        raise WrongOutputError(str(failed[0]["error"]))
    return seconds


def _slurm_times(cores: int, tuning: str, repeats: int) -> tuple[float, float]:
    with TemporaryDirectory() as name, slurm.running_slurm(Path(name), cores, tuning) as peer:

        def run_one() -> float:
            peer.submit(_SCRIPT)
            time.sleep(0.3)
            eventually(peer.is_empty, "Slurm's job")
            return float(Path(name, "began").read_text())

        delay, start = _delay(run_one, repeats), time.monotonic()
        for number in range(JOBS):
            peer.submit(f"{_SCRIPT}.{number}")
        eventually(peer.is_empty, "Slurm's queue to drain", 600)
        seconds = time.monotonic() - start
        if len(list(Path(name).glob("began.*"))) != JOBS:
            raise WrongOutputError("Slurm did not run every job")
        return delay, seconds
