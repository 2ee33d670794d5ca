"""Puts the service together from its parts."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlencode

import httpx

from hepherd.alarm import Alarm
from hepherd.client.connection import Connection, UnreachableError
from hepherd.client.service import ServiceClient
from hepherd.domain.records import JobDetail
from hepherd.listener import LOOPBACK, listen
from hepherd.up import stores
from hepherd.up.part import Program
from hepherd.up.state import StateFolder
from hepherd.up.supervisor import Supervisor

NODE_NAME = "local"
_HEPHERD = (sys.executable, "-I", "-X", "utf8", "-m", "hepherd")


@dataclass(frozen=True)
class Settings:
    state: Path
    port: int
    cores: int
    memory_bytes: int
    server_options: Sequence[str]
    control_options: Sequence[str]
    node_options: Sequence[str]
    public_url: str | None = None
    server_secrets: Mapping[str, str] = field(default_factory=dict, repr=False)


@dataclass(frozen=True, repr=False)
class RunningService:
    url: str
    token: str
    prometheus_url: str
    client: ServiceClient
    glance: ServiceClient  # gives up soon, so that a dead API does not delay its own restart
    supervisor: Supervisor

    def login_url(self, page: str | None = None) -> str:
        query = {"token": self.token} | ({"next": page} if page else {})
        return f"{self.url}/login?{urlencode(query, safe='/')}"

    def ended(self, job_id: str) -> JobDetail | None:
        """None if the job has not ended, or if the API is down."""
        try:
            job = self.glance.job(job_id)
        except UnreachableError:
            return None
        return job if job.terminal else None


@contextmanager
def running_service(settings: Settings, alarm: Alarm) -> Iterator[RunningService]:
    """Ready for jobs on entry; on exit none of its processes is left."""
    state = StateFolder(settings.state)
    # `up` holds the API's port, so it is known to be free, and stays ours if the API restarts.
    with listen(LOOPBACK, settings.port) as listener, Supervisor(state, alarm) as supervisor:
        url = f"http://{LOOPBACK}:{listener.getsockname()[1]}"
        service = _start(settings, state, supervisor, url, listener.fileno())
        state.announce(
            url=url, login_url=service.login_url(), prometheus_url=service.prometheus_url
        )
        try:
            yield service
        finally:
            state.withdraw()


def _start(
    settings: Settings, state: StateFolder, supervisor: Supervisor, url: str, listener: int
) -> RunningService:
    began = datetime.now(UTC)
    broker = {"HEPHERD_BROKER_URL": stores.start_redis(supervisor, state).url}
    database = {"HEPHERD_DATABASE_URL": stores.start_postgres(supervisor, state).url}
    token_file = state.write("token", state.secrets.token)
    node_token_file = state.write("node-token", state.secrets.node_token)

    server_command = [
        *_HEPHERD,
        "server",
        f"--socket-fd={listener}",
        f"--storage={state.folder('jobs')}",
        f"--token-file={token_file}",
        f"--node-token-file={node_token_file}",
        f"--credential-key-file={state.credential_key_file()}",
        f"--hide={state.path}",
        f"--public-url={settings.public_url or url}",
        *settings.server_options,
    ]
    node_command = [
        *_HEPHERD,
        "node",
        f"--server={url}",
        f"--token-file={node_token_file}",
        f"--name={NODE_NAME}",
        f"--cores={settings.cores}",
        f"--memory={settings.memory_bytes}",
        *settings.node_options,
    ]
    server_environment = {**database, **broker, **settings.server_secrets}
    server = supervisor.start(
        Program("server", server_command, server_environment, inherits=[listener])
    )
    supervisor.complete(Program("migrate", [*_HEPHERD, "migrate"], database))
    prometheus = stores.start_prometheus(supervisor, state, url)
    control_command = [
        *_HEPHERD,
        "control",
        f"--storage={state.folder('jobs')}",
        *settings.control_options,
    ]
    supervisor.start(Program("control", control_command, database | broker))
    node = supervisor.start(Program("node", node_command, broker))

    client = ServiceClient(Connection(url, state.secrets.token))
    glance = ServiceClient(Connection(url, state.secrets.token, timeout_seconds=2))
    with httpx.Client(timeout=1, trust_env=False) as http:
        supervisor.wait_for(server, lambda: _answers(http, f"{url}/readyz"))
        supervisor.wait_for(prometheus.part, lambda: _answers(http, f"{prometheus.url}/-/ready"))
    supervisor.wait_for(node, lambda: _has_joined(glance, since=began))
    return RunningService(url, state.secrets.token, prometheus.url, client, glance, supervisor)


def _answers(http: httpx.Client, url: str) -> bool:
    try:
        return http.get(url).is_success
    except httpx.TransportError:
        return False


def _has_joined(client: ServiceClient, since: datetime) -> bool:
    try:
        nodes = client.nodes().items
    except UnreachableError:
        return False
    return any(node.name == NODE_NAME and node.last_seen_at > since for node in nodes)
