"""The parts of `hepherd up`, each as a command.

URLs that hold passwords come from the environment, as anyone can read a command line.
"""

import logging
import os
import re
import socket
from pathlib import Path
from typing import Annotated

import typer

from hepherd.cli.options import Cores, DataRoots, Memory, Port, offered
from hepherd.domain.errors import BadJobError
from hepherd.listener import DEFAULT_PORT, LOOPBACK, listen

app = typer.Typer()

_PANEL = "Run the service"
_DATABASE = "HEPHERD_DATABASE_URL"
_BROKER = "HEPHERD_BROKER_URL"


@app.command(rich_help_panel=_PANEL)
def server(
    storage: Annotated[
        Path,
        typer.Option(
            exists=True, file_okay=False, resolve_path=True, help="The folder for jobs' outputs."
        ),
    ],
    token_file: Annotated[Path, typer.Option(help="Holds the users' token.")],
    node_token_file: Annotated[Path, typer.Option(help="Holds the nodes' token.")],
    data: DataRoots = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = LOOPBACK,
    port: Port = DEFAULT_PORT,
    socket_fd: Annotated[int | None, typer.Option(hidden=True)] = None,
) -> None:
    """Serve the API and the dashboard. Needs HEPHERD_DATABASE_URL and HEPHERD_BROKER_URL."""
    from hepherd.api.access import Tokens
    from hepherd.api.server import serve
    from hepherd.nudges import Nudges
    from hepherd.services.database import Database
    from hepherd.services.deployment import Deployment

    _start_logging()
    tokens = Tokens(user=_read_token(token_file), node=_read_token(node_token_file))
    if tokens.user == tokens.node:
        raise BadJobError("bad_option", "users and nodes need different tokens.")
    deployment = Deployment(
        Database(_secret(_DATABASE)), Nudges(_secret(_BROKER)), storage, tuple(data or ())
    )
    listener = listen(host, port) if socket_fd is None else socket.socket(fileno=socket_fd)
    logging.info("listening on %s:%s", *listener.getsockname())
    serve(deployment, tokens, listener)


@app.command(rich_help_panel=_PANEL)
def control() -> None:
    """Place jobs on nodes. Needs HEPHERD_DATABASE_URL and HEPHERD_BROKER_URL."""
    from hepherd.alarm import Alarm
    from hepherd.control.worker import run_control
    from hepherd.nudges import Nudges
    from hepherd.services.database import Database

    _start_logging()
    alarm = Alarm()
    alarm.stop_on_signals()
    run_control(Database(_secret(_DATABASE)), Nudges(_secret(_BROKER)), alarm)


@app.command(rich_help_panel=_PANEL)
def migrate() -> None:
    """Bring the database's schema up to date. Needs HEPHERD_DATABASE_URL."""
    from hepherd.services.database import Database

    Database(_secret(_DATABASE)).migrate()
    print("The schema is up to date.")


@app.command(rich_help_panel=_PANEL)
def node(
    server: Annotated[str, typer.Option(metavar="URL", help="The API.")],
    token_file: Annotated[Path, typer.Option(help="Holds the nodes' token.")],
    name: Annotated[str | None, typer.Option(help="Unique. Default: the host's name.")] = None,
    cores: Cores = None,
    memory: Memory = None,
    metrics_host: Annotated[str, typer.Option(help="Where Prometheus finds this node.")] = LOOPBACK,
    metrics_port: Annotated[int, typer.Option(min=0, max=65535, help="0: any free one.")] = 0,
) -> None:
    """Run jobs on this machine. With HEPHERD_BROKER_URL they start up to a second sooner."""
    from hepherd.alarm import Alarm
    from hepherd.client.connection import Connection
    from hepherd.domain.heartbeat import NODE_NAME_PATTERN, Registration
    from hepherd.node.agent import REQUEST_SECONDS, Agent
    from hepherd.node.metrics import JobCollector
    from hepherd.nudges import Nudges, node_queue

    name = name or socket.gethostname()
    if not re.fullmatch(NODE_NAME_PATTERN, name):
        raise BadJobError("bad_option", "expected letters, digits, '.', '_' and '-'.", "--name")
    connection = Connection(server, _read_token(token_file), REQUEST_SECONDS)
    cores, memory_bytes = offered(cores, memory)
    metrics = JobCollector()
    identity = Registration(
        name=name,
        cores=cores,
        memory_bytes=memory_bytes,
        metrics_url=metrics.serve(metrics_host or LOOPBACK, metrics_port),
    )
    broker_url = os.environ.get(_BROKER)
    for secret in (_BROKER, _DATABASE, "HEPHERD_TOKEN"):  # jobs inherit the environment
        os.environ.pop(secret, None)
    os.chdir("/")

    _start_logging()
    alarm = Alarm()
    alarm.stop_on_signals()
    if broker_url:
        Nudges(broker_url).listen(node_queue(name), alarm.ring)
    Agent(connection, identity, metrics, alarm).run()


def _start_logging() -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    for chatty in ("alembic", "celery", "httpx"):
        logging.getLogger(chatty).setLevel(logging.WARNING)


def _secret(variable: str) -> str:
    if value := os.environ.get(variable):
        return value
    raise BadJobError("bad_option", f"set {variable}; or use 'hepherd up', which does.")


def _read_token(file: Path) -> str:
    try:
        token = file.read_bytes().strip()
    except OSError as error:
        raise BadJobError("bad_option", f"cannot read '{file}': {error.strerror}.") from None
    if not re.fullmatch(rb"[!-~]{16,1000}", token):
        problem = f"'{file}' must hold a token: one word of at least 16 ASCII characters."
        raise BadJobError("bad_option", problem)
    return token.decode()
