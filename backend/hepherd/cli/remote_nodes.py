"""The commands that list a service's nodes, and take them out of service."""

import json
import time
from typing import TYPE_CHECKING, Annotated

import typer

from hepherd.cli import completion
from hepherd.cli.client_setup import PANEL, AsJson, connect, say
from hepherd.cli.printable import printable

if TYPE_CHECKING:
    from hepherd.client.service import ServiceClient
    from hepherd.domain.records import Node

app = typer.Typer()

_ADMIN_PANEL = "Look after nodes (admins)"
_POLL_SECONDS = 0.5
_Name = Annotated[
    str,
    typer.Argument(
        metavar="NODE", help="As 'nodes' lists it.", autocompletion=completion.node_names
    ),
]


@app.command(rich_help_panel=PANEL)
def nodes(as_json: AsJson = False) -> None:
    """List the nodes: what is free on each, and its software and labels."""
    from hepherd.cli import remote_views

    (remote_views.print_json if as_json else remote_views.print_nodes)(connect().nodes())


@app.command(rich_help_panel=_ADMIN_PANEL)
def cordon(name: _Name, as_json: AsJson = False) -> None:
    """Give a node no new task. What runs there goes on."""
    _show(connect().change_node(name, "cordon"), "is cordoned", as_json)


@app.command(rich_help_panel=_ADMIN_PANEL)
def uncordon(name: _Name, as_json: AsJson = False) -> None:
    """Let a cordoned or drained node take tasks again."""
    _show(connect().change_node(name, "uncordon"), "takes tasks again", as_json)


@app.command(rich_help_panel=_ADMIN_PANEL)
def drain(
    name: _Name,
    wait: Annotated[bool, typer.Option("--wait", help="Until nothing runs there.")] = False,
    as_json: AsJson = False,
) -> None:
    """Cordon a node, and move its jobs from a checkpoint. Commands are left to finish."""
    client = connect()
    node = client.change_node(name, "drain")
    if wait and _is_busy(node):
        say(f"Waiting for the tasks on {node.cores - node.free_cores} of its cores.")
        node = _when_idle(client, node)
    _show(node, "is draining" if _is_busy(node) else "is drained", as_json)


@app.command(rich_help_panel=_ADMIN_PANEL)
def forget(name: _Name, as_json: AsJson = False) -> None:
    """Take an offline node off the list, so that no job waits for it."""
    connect().forget_node(name)
    print(json.dumps({"name": name}) if as_json else f"Node {name} is forgotten.")


def _is_busy(node: "Node") -> bool:
    return node.online and node.free_cores < node.cores


def _when_idle(client: "ServiceClient", node: "Node") -> "Node":
    from hepherd.client.patience import LONG_SECONDS, patiently
    from hepherd.domain.errors import HepherdError

    while _is_busy(node):
        time.sleep(_POLL_SECONDS)
        listed = {item.name: item for item in patiently(client.nodes, LONG_SECONDS).items}
        node = listed.get(node.name) or node.model_copy(update={"online": False})
        if not node.cordoned:
            raise HepherdError("uncordoned", f"node '{node.name}' was uncordoned meanwhile.")
    return node


def _show(node: "Node", what: str, as_json: bool) -> None:
    from hepherd.cli import remote_views

    if as_json:
        remote_views.print_json(node)
    else:
        print(printable(f"Node {node.name} {what}."))
