"""`hepherd node`."""

import os
import re
import socket
from pathlib import Path
from typing import Annotated

import typer

from hepherd.cli.options import (
    Cores,
    Memory,
    Software,
    Unconfined,
    offered,
)
from hepherd.cli.part_setup import BROKER, DATABASE, PANEL, read_token, start_logging
from hepherd.domain.errors import BadJobError
from hepherd.listener import LOOPBACK

app = typer.Typer()


@app.command(rich_help_panel=PANEL)
def node(
    server: Annotated[str, typer.Option(metavar="URL", help="The API.")],
    token_file: Annotated[Path, typer.Option(help="Holds the nodes' token.")],
    name: Annotated[str | None, typer.Option(help="Unique. Default: the host's name.")] = None,
    cores: Cores = None,
    memory: Memory = None,
    metrics_host: Annotated[str, typer.Option(help="Where Prometheus finds this node.")] = LOOPBACK,
    metrics_port: Annotated[int, typer.Option(min=0, max=65535, help="0: any free one.")] = 0,
    software: Software = None,
    hide: Annotated[list[Path] | None, typer.Option(help="A folder that no job may read.")] = None,
    unconfined: Unconfined = False,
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
    connection = Connection(server, read_token(token_file), REQUEST_SECONDS)
    cores, memory_bytes = offered(cores, memory)
    metrics = JobCollector()
    identity = Registration(
        name=name,
        cores=cores,
        memory_bytes=memory_bytes,
        metrics_url=metrics.serve(metrics_host or LOOPBACK, metrics_port),
    )
    broker_url = os.environ.get(BROKER)
    for name_of_secret in (BROKER, DATABASE, "HEPHERD_TOKEN"):  # jobs inherit the environment
        os.environ.pop(name_of_secret, None)
    os.chdir("/")

    start_logging()
    alarm = Alarm()
    alarm.stop_on_signals()
    if broker_url:
        Nudges(broker_url).listen(node_queue(name), alarm.ring)
    Agent(connection, identity, metrics, alarm).run()
