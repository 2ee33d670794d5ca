"""`hepherd credential`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from hepherd.cli.account_inputs import connect
from hepherd.cli.client_setup import AsJson
from hepherd.domain.errors import BadJobError

app = typer.Typer(help="Bearer tokens and X.509 proxies for remote inputs.", no_args_is_help=True)

_Name = Annotated[str, typer.Argument(metavar="NAME", help="Yours for it.")]


@app.command()
def add(
    name: _Name,
    hosts: Annotated[
        list[str],
        typer.Option("--host", help="A server that gets it; may be *.DOMAIN. Repeat it for more."),
    ],
    proxy: Annotated[bool, typer.Option("--proxy", help="An X.509 proxy, not a token.")] = False,
    file: Annotated[
        Path | None,
        typer.Option(help="Holds it; may be /dev/stdin. Default: as 'hepherd run' finds it."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Store a token or a proxy for your jobs, or replace the one of that name."""
    from hepherd.cli.account_views import print_credentials
    from hepherd.domain.urls import host_patterns
    from hepherd.own_credentials import find_proxy, find_token, read_secret

    patterns = host_patterns(hosts, "--host")
    if (found := file or (find_proxy() if proxy else find_token())) is None:
        variables = "X509_USER_PROXY" if proxy else "BEARER_TOKEN or BEARER_TOKEN_FILE"
        raise BadJobError("bad_credential", f"none was found: set {variables}, or give --file.")
    secret = read_secret(found) if isinstance(found, Path) else found
    stored = connect().store_credential(name, "proxy" if proxy else "token", secret, patterns)
    if as_json:
        print(stored.model_dump_json(indent=2))
    else:
        print_credentials([stored])


@app.command("list")
def list_credentials(as_json: AsJson = False) -> None:
    """List yours. Their secrets cannot be read back."""
    from hepherd.cli.account_views import print_credentials

    page = connect().credentials()
    if as_json:
        print(page.model_dump_json(indent=2))
    else:
        print_credentials(page.items)


@app.command()
def delete(name: _Name, as_json: AsJson = False) -> None:
    """Delete one. Running jobs lose it too."""
    connect().delete_credential(name)
    print(json.dumps({"name": name, "deleted": True}) if as_json else f"Deleted {name}.")
