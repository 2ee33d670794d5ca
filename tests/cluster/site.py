"""A service made of its separate parts: two APIs, two control workers, and nodes on demand.

A lease is that of the API which a node last spoke to. The two give a long one, which no restart
outlasts however busy the machine is. A node that is to be lost uses a third, with the shortest.
"""

import secrets
import socket
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx
import psutil
from e2e.harness import Json, alive, eventually

from hepherd.domain.heartbeat import LEAST_LEASE_SECONDS
from hepherd.listener import LOOPBACK, listen
from hepherd.up import stores
from hepherd.up.part import Part, Program
from hepherd.up.state import StateFolder
from hepherd.up.supervisor import Supervisor


class Site:
    def __init__(self, hepherd: Path, state: StateFolder, supervisor: Supervisor) -> None:
        self._hepherd, self._state, self._supervisor = hepherd, state, supervisor
        self.data, self.group = (state.path.with_name(name) for name in ("data", "group"))
        self.data.mkdir()
        self.group.mkdir()
        self.storage = state.folder("jobs")
        self._node_token = state.write("node-token", state.secrets.node_token)
        redis, postgres = (
            f(supervisor, state) for f in (stores.start_redis, stores.start_postgres)
        )
        self.parts: dict[str, Part] = {"redis": redis.part, "postgres": postgres.part}
        self._broker = {"HEPHERD_BROKER_URL": redis.url}
        self._stores = self._broker | {"HEPHERD_DATABASE_URL": postgres.url}
        supervisor.complete(Program("migrate", [hepherd, "migrate"], self._stores))

        self._listeners = [listen(LOOPBACK, 0) for _ in range(2)]
        self.urls = [self.add_api(f"api-{n}", s, 120) for n, s in enumerate(self._listeners)]
        for name in ("control-0", "control-1"):
            self._start(Program(name, [hepherd, "control"], self._stores))
        authorization = {"Authorization": f"Bearer {state.secrets.token}"}
        self._http = httpx.Client(headers=authorization, timeout=3, trust_env=False)

    def add_api(
        self, name: str, listener: socket.socket, lease_seconds: float = LEAST_LEASE_SECONDS
    ) -> str:
        options = {
            "socket-fd": listener.fileno(),
            "storage": self.storage,
            "token-file": self._state.write("token", self._state.secrets.token),
            "node-token-file": self._node_token,
            "hide": self._state.path,
            "data": self.data,
            "output-root": self.group,
            "lease": lease_seconds,
        }
        command = [self._hepherd, "server", *(f"--{key}={value}" for key, value in options.items())]
        self._start(Program(name, command, self._stores, inherits=[listener.fileno()]))
        return "http://{}:{}".format(*listener.getsockname())

    def add_node(
        self, name: str, cores: int, *options: str, url: str = "", under: Sequence[str] = ()
    ) -> None:
        """With `url`, it has that API alone, and no broker."""
        command = [*under, self._hepherd, "node", f"--token-file={self._node_token}", *options]
        command += [f"--name={name}", f"--cores={cores}", "--memory=8GiB"]
        command += [f"--server={each}" for each in ([url] if url else self.urls)]
        self._start(Program(name, command, {} if url else self._broker))

    def await_nodes(self, *names: str) -> None:
        def all_online() -> bool:
            return all(self.nodes().get(name, {}).get("online") for name in names)

        eventually(all_online, f"{names} to be online")

    def process(self, name: str) -> psutil.Process:
        return psutil.Process(self.parts[name]._process.pid)

    def kill(self, name: str) -> None:
        """Returns once its children have noticed, and ended too."""
        children = self.process(name).children(recursive=True)
        self.process(name).kill()
        eventually(lambda: self.parts[name].exit_code is not None, f"{name} to die")
        eventually(lambda: not alive(children), f"the children of {name} to end")

    def remove_node(self, name: str) -> None:
        self.parts.pop(name).stop()
        self.call("DELETE", f"/nodes/{name}")

    def call(self, method: str, route: str, **request: Any) -> httpx.Response:
        """Through either API, again and again while the service is down."""

        def attempt() -> httpx.Response | None:
            url = secrets.choice(self.urls)
            with suppress(httpx.TransportError):
                reply = self._http.request(method, f"{url}/api/v1{route}", **request)
                return None if reply.status_code == 503 else reply
            return None

        reply = eventually(attempt, f"an answer to {route}")
        assert reply.is_success, reply.text
        return reply

    def submit(self, spec: Json, **envelope: object) -> str:
        key = {"Idempotency-Key": secrets.token_hex()}
        reply = self.call("POST", "/jobs", json={"spec": spec, **envelope}, headers=key)
        return str(reply.json()["id"])

    def job(self, job_id: str) -> Json:
        return dict(self.call("GET", f"/jobs/{job_id}").json())

    def attempts(self, job_id: str) -> list[Json]:
        return list(self.call("GET", f"/jobs/{job_id}/attempts").json()["items"])

    def causes(self, job_id: str) -> list[str | None]:
        return [attempt["error"] and attempt["error"]["code"] for attempt in self.attempts(job_id)]

    def succeeded(self, job_id: str) -> Json:
        eventually(lambda: self.job(job_id)["terminal"], f"job {job_id} to end")
        job = self.job(job_id)
        assert job["state"] == "succeeded", (job["error"], self.attempts(job_id))
        return job

    def output(self, job_id: str, name: str) -> bytes:
        return self.call("GET", f"/jobs/{job_id}/outputs/{name}").content

    def nodes(self) -> dict[str, Json]:
        return {node["name"]: node for node in self.call("GET", "/nodes").json()["items"]}

    def _start(self, program: Program) -> None:
        self.parts[program.name] = self._supervisor.start(program)
