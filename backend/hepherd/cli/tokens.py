"""`hepherd token`."""

import json
import math
from contextlib import suppress
from typing import Annotated

import typer

from hepherd.cli.account_inputs import checked, connect
from hepherd.cli.client_setup import AsJson, say
from hepherd.cli.printable import printable
from hepherd.domain.errors import BadJobError
from hepherd.domain.quantities import parse_duration

app = typer.Typer(help="Tokens for scripts and nodes.", no_args_is_help=True)


@app.command()
def create(
    name: Annotated[str, typer.Argument(metavar="NAME", help="What it is for.")],
    expires: Annotated[
        str | None, typer.Option(metavar="TIME", help="Default: 90d; for nodes, 365d.")
    ] = None,
    user: Annotated[str | None, typer.Option(help="For this user, if you are an admin.")] = None,
    for_nodes: Annotated[
        bool, typer.Option("--node", help="A token that can only report, if you are an admin.")
    ] = False,
    node_names: Annotated[
        list[str] | None,
        typer.Option("--node-name", help="Only as this node; may hold *. Repeat it for more."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make a token, and print it this once."""
    from hepherd.cli.account_views import local_time
    from hepherd.domain.tokens import NewNodeToken, NewToken

    fields: dict[str, object] = {"name": name}
    if expires is not None:
        fields["lifetime_seconds"] = _lifetime_seconds(expires)
    wanted: NewToken | NewNodeToken
    if not (for_nodes or node_names):
        wanted = checked(NewToken, owner=user, **fields)
    elif user is None:
        wanted = checked(NewNodeToken, nodes=node_names or [], **fields)
    else:
        raise BadJobError("bad_option", "a node token belongs to no user.", "--user")
    issued = connect().create_token(wanted)
    if as_json:
        print(issued.model_dump_json(indent=2))
        return
    print(printable(issued.token))
    say(f"Token {issued.id} is not shown again. It expires at {local_time(issued.expires_at)}.")


@app.command("list")
def list_tokens(
    everyones: Annotated[
        bool, typer.Option("--all", help="Everyone's and the nodes', if you are an admin.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """List your tokens and browser sessions."""
    from hepherd.cli.account_views import print_tokens

    page = connect().tokens(everyones)
    if as_json:
        print(page.model_dump_json(indent=2))
    else:
        print_tokens(page)


@app.command()
def revoke(
    token_id: Annotated[str, typer.Argument(metavar="ID", help="As 'token list' shows it.")],
    as_json: AsJson = False,
) -> None:
    """End a token or a browser session at once."""
    connect().revoke_token(token_id)
    print(json.dumps({"id": token_id, "revoked": True}) if as_json else f"Revoked {token_id}.")


def _lifetime_seconds(text: str) -> int:
    """A unit is required: `30` is more likely meant as days than as seconds."""
    with suppress(ValueError):
        if text.strip()[-1:].isalpha():
            return math.ceil(parse_duration(text))
    problem = f"expected a duration with its unit, such as 30d; got '{text}'."
    raise BadJobError("bad_option", problem, "--expires")
