"""What the commands that talk to a service share."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from hepherd.cli import completion
from hepherd.cli.printable import printable

if TYPE_CHECKING:
    from hepherd.client.service import ServiceClient

PANEL = "Use a service (log in, or set HEPHERD_URL and HEPHERD_TOKEN)"
JobId = Annotated[
    str,
    typer.Argument(
        metavar="ID", help="As 'submit' or 'jobs' printed it.", autocompletion=completion.job_ids
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the API's answer as JSON.")]


def connect() -> "ServiceClient":
    from hepherd.client.service import ServiceClient
    from hepherd.client.settings import default_connection

    return ServiceClient(default_connection())


def say(text: str) -> None:
    """For people: standard output is for what a script would read."""
    print(printable(text), file=sys.stderr, flush=True)
