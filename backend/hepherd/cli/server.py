"""`hepherd server`."""

import logging
import socket
from pathlib import Path
from typing import Annotated

import typer

from hepherd.cli.options import (
    DataRoots,
    Lease,
    OutputRoots,
    Port,
    lease_seconds,
)
from hepherd.cli.part_setup import BROKER, DATABASE, PANEL, read_token, secret, start_logging
from hepherd.domain.errors import BadJobError
from hepherd.listener import DEFAULT_PORT, LOOPBACK, listen

app = typer.Typer()


@app.command(rich_help_panel=PANEL)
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
    output_roots: OutputRoots = None,
    lease: Lease = None,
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

    start_logging()
    tokens = Tokens(user=read_token(token_file), node=read_token(node_token_file))
    if tokens.user == tokens.node:
        raise BadJobError("bad_option", "users and nodes need different tokens.")
    deployment = Deployment(
        Database(secret(DATABASE)),
        Nudges(secret(BROKER)),
        storage,
        tuple(data or ()),
        tuple(output_roots or ()),
        lease_seconds(lease),
    )
    listener = listen(host, port) if socket_fd is None else socket.socket(fileno=socket_fd)
    logging.info("listening on %s:%s", *listener.getsockname())
    serve(deployment, tokens, listener)
