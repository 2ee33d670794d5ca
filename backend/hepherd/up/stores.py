"""The private PostgreSQL, Redis and Prometheus.

They listen on loopback ports and not on Unix sockets, whose paths may be only 107 bytes long.
"""

import json
import shutil
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from hepherd import installation
from hepherd.listener import LOOPBACK, listen
from hepherd.up.part import Part, Program
from hepherd.up.state import StateFolder
from hepherd.up.supervisor import Supervisor


@dataclass(frozen=True, repr=False)
class Store:
    part: Part
    url: str


def start_postgres(supervisor: Supervisor, state: StateFolder) -> Store:
    """Returns once it accepts connections."""
    cluster = state.path / "postgres"
    if not cluster.exists():
        _create_cluster(supervisor, state, cluster)
    # The state's lock shows that no earlier server runs. PostgreSQL would judge by the process id
    # in this file, which a zombie may still hold, or after a reboot any other process.
    (cluster / "postmaster.pid").unlink(missing_ok=True)
    port = _free_port()
    settings = {
        "listen_addresses": LOOPBACK,
        "port": port,
        "unix_socket_directories": "",
        "dynamic_shared_memory_type": "mmap",  # in the state folder, not in /dev/shm
    }
    options = [f"--{name}={value}" for name, value in settings.items()]
    part = supervisor.start(
        Program(
            "postgres",
            [installation.program("postgres"), "-D", cluster, *options],
            stop_signal=signal.SIGINT,  # after SIGTERM it would wait for its clients
            refuses_root=True,
        )
    )
    address = f"{LOOPBACK}:{port}/postgres"
    probe = [str(installation.program("pg_isready")), "-qd", f"postgresql://hepherd@{address}"]
    supervisor.wait_for(part, lambda: subprocess.run(probe, env={}).returncode == 0)
    return Store(part, f"postgresql://hepherd:{state.secrets.postgres_password}@{address}")


def _create_cluster(supervisor: Supervisor, state: StateFolder, cluster: Path) -> None:
    draft = state.path / ".postgres.new"
    shutil.rmtree(draft, ignore_errors=True)
    password = state.write(".postgres-password", state.secrets.postgres_password)
    options = ["--username=hepherd", "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C"]
    command = [installation.program("initdb"), "-D", draft, f"--pwfile={password}", *options]
    try:
        supervisor.complete(Program("initdb", list(map(str, command)), refuses_root=True))
    finally:
        password.unlink()
    draft.rename(cluster)


def start_redis(supervisor: Supervisor, state: StateFolder) -> Store:
    """It saves nothing to disk, as it holds only nudges."""
    port = _free_port()
    password = state.secrets.redis_password
    settings = f'bind {LOOPBACK}\nport {port}\nrequirepass {password}\nsave ""\n'
    command = [installation.program("redis-server"), state.write("redis.conf", settings)]
    part = supervisor.start(Program("redis", command))
    return Store(part, f"redis://:{password}@{LOOPBACK}:{port}/0")


def start_prometheus(supervisor: Supervisor, state: StateFolder, api_url: str) -> Store:
    authorization = {"type": "Bearer", "credentials": state.secrets.node_token}
    discovery = {
        "url": f"{api_url}/api/v1/internal/scrape-targets",
        "refresh_interval": "2s",
        "authorization": authorization,
    }
    service = {
        "job_name": "hepherd-service",
        "scrape_interval": "5s",
        "authorization": authorization,
        "static_configs": [{"targets": [urlsplit(api_url).netloc]}],
    }
    settings = {
        "global": {"scrape_interval": "1s"},
        "scrape_configs": [{"job_name": "hepherd-node", "http_sd_configs": [discovery]}, service],
    }
    address = f"{LOOPBACK}:{_free_port()}"
    command = [
        str(installation.program("prometheus")),
        f"--config.file={state.write('prometheus.yml', json.dumps(settings, indent=2))}",
        f"--storage.tsdb.path={state.folder('prometheus')}",
        "--storage.tsdb.retention.time=7d",
        "--storage.tsdb.retention.size=1GB",
        f"--web.listen-address={address}",
        "--web.cors.origin=^$",  # by default, any web page may read its answers
    ]
    return Store(supervisor.start(Program("prometheus", command)), f"http://{address}")


def _free_port() -> int:
    with listen(LOOPBACK, 0) as listener:
        port: int = listener.getsockname()[1]
        return port
