"""A real `hepherd up`, driven as its users drive it."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import httpx
import psutil

type Json = dict[str, Any]


def eventually[T](probe: Callable[[], T | None], what: str, seconds: float = 120) -> T:
    """Polls until `probe` returns something true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return result


def counting_job(events: int, cores: int = 1) -> Json:
    """Needs no file and writes only a histogram, however long it runs."""
    return {
        "input": {"events": events},
        "steps": [{"histogram": {"name": "x", "value": "rng_.uniform()", "bins": [10, 0, 1]}}],
        "resources": {"cores": cores},
    }


def endless_job(cores: int = 1) -> Json:
    return counting_job(10**12, cores)


def alive(processes: list[psutil.Process]) -> list[psutil.Process]:
    def is_alive(process: psutil.Process) -> bool:
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if is_alive(process)]


class Service:
    """Ready once it is made. `api` has the token, and takes paths such as `/api/v1/jobs`."""

    def __init__(self, hepherd: Path, state: Path, *options: str | Path) -> None:
        self.state = state
        self.log = state.parent / f"up-{time.monotonic_ns()}.log"
        self._hepherd = hepherd
        command = [hepherd, "up", "--state", state, "--port=0", "--cores=2", "--memory=4GiB"]
        with self.log.open("wb") as log:
            self.process = subprocess.Popen([*command, *options], stdout=log, stderr=log)
        try:
            eventually(self._is_ready, "the service to be ready")
        except BaseException:
            self.process.terminate()
            raise
        client = json.loads((state / "client.json").read_text())
        self.url: str = client["url"]
        self.token: str = client["token"]
        self.login_url: str = client["login_url"]
        self.prometheus_url: str = client["prometheus_url"]
        self.api = httpx.Client(
            base_url=self.url,
            headers={"Authorization": f"Bearer {self.token}"},
            timeout=60,
            trust_env=False,
        )

    def _is_ready(self) -> bool:
        assert self.process.poll() is None, self.log.read_text()
        return "/login?token=" in self.log.read_text()

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int:
        self.api.close()
        self.process.send_signal(how)
        return self.process.wait(120)

    def descendants(self) -> list[psutil.Process]:
        return psutil.Process(self.process.pid).children(recursive=True)

    def part(self, name: str) -> psutil.Process:
        """`server`, `control`, `node`, `postgres`, `redis-server` or `prometheus`."""
        parts = alive(psutil.Process(self.process.pid).children())
        [part] = [part for part in parts if name in (part.name(), *part.cmdline())]
        return part

    def cli(self, *arguments: str | Path, **environment: str) -> subprocess.CompletedProcess[str]:
        settings = {"HEPHERD_URL": self.url, "HEPHERD_TOKEN": self.token, **environment}
        command = [self._hepherd, *arguments]
        return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)

    def submit(self, spec: Json, **envelope: object) -> str:
        response = self.api.post("/api/v1/jobs", json={"spec": spec, **envelope})
        assert response.status_code == 201, response.text
        return str(response.json()["id"])

    def job(self, job_id: str) -> Json:
        return dict(self.api.get(f"/api/v1/jobs/{job_id}").raise_for_status().json())

    def ended(self, job_id: str) -> Json:
        eventually(lambda: self.job(job_id)["terminal"], f"job {job_id} to end")
        return self.job(job_id)

    def working(self, job_id: str) -> Json:
        """Waits until the job's workers have done some events."""

        def probe() -> Json | None:
            job = self.job(job_id)
            assert not job["terminal"], job
            return job if job["events_done"] else None

        return eventually(probe, f"job {job_id} to do some events")

    def cancel(self, job_id: str) -> Json:
        self.api.post(f"/api/v1/jobs/{job_id}/cancel").raise_for_status()
        return self.ended(job_id)

    def nodes(self) -> dict[str, Json]:
        return {node["name"]: node for node in self.api.get("/api/v1/nodes").json()["items"]}

    def attempts(self, job_id: str) -> list[Json]:
        return list(self.api.get(f"/api/v1/jobs/{job_id}/attempts").json()["items"])

    def output(self, job_id: str, path: str) -> str:
        return self.api.get(f"/api/v1/jobs/{job_id}/outputs/{path}").raise_for_status().text

    def printed(self, command: list[str], **spec: object) -> str:
        """Runs a `command` job, which must succeed."""
        job = self.ended(self.submit({"command": command, **spec}))
        assert job["state"] == "succeeded", self.output(job["id"], "logs/stderr.log")
        return self.output(job["id"], "logs/stdout.log")
