"""The commands for logging in, and for accounts and tokens."""

import json
import os
import socket
import sys
from typing import Annotated

import typer

from hepherd.cli import credentials, tokens, users
from hepherd.cli.account_inputs import PasswordStdin, checked, connect, secret
from hepherd.cli.client_setup import AsJson, say
from hepherd.cli.printable import printable
from hepherd.domain.errors import BadJobError

_PANEL = "Accounts"
_ENDED = ("bad_token", "token_expired")

app = typer.Typer()
app.add_typer(users.app, name="user", rich_help_panel=_PANEL)
app.add_typer(tokens.app, name="token", rich_help_panel=_PANEL)
app.add_typer(credentials.app, name="credential", rich_help_panel=_PANEL)

_Url = Annotated[
    str | None, typer.Argument(metavar="[URL]", help="Default: HEPHERD_URL, or the last login's.")
]


@app.command(rich_help_panel=_PANEL)
def login(
    url: _Url = None,
    user: Annotated[str | None, typer.Option(help="Log in by this account's password.")] = None,
    password_stdin: PasswordStdin = False,
    with_token: Annotated[
        bool, typer.Option("--with-token", help="Paste a token, or pipe one in.")
    ] = False,
    browser: Annotated[
        bool,
        typer.Option("--browser", help="Approve a code in any browser. The default with OIDC."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Log in to a service, and save a token for the other commands."""
    from hepherd.client import saved_logins
    from hepherd.client.accounts import AccountsClient
    from hepherd.client.connection import Connection
    from hepherd.client.settings import default_url

    if bool(user or password_stdin) + with_token + browser > 1:
        raise BadJobError("bad_option", "choose one of --user, --with-token and --browser.")
    url = url.rstrip("/") if url else default_url()
    with saved_logins.changing():  # fails now if it must, before a token is made
        pass
    if with_token:
        token = secret("Token", from_stdin=True).strip()
    else:
        token = _new_token(url, user, password_stdin, browser)
    me = AccountsClient(Connection(url, token)).me()
    with saved_logins.changing() as saved:
        saved.current, saved.logins[url] = url, saved_logins.SavedLogin(user=me.name, token=token)
    if as_json:
        print(json.dumps({"url": url, "user": me.name, "role": me.role}))
    else:
        print(printable(f"Logged in to {url} as {me.name} ({me.role})."))
    if os.environ.get("HEPHERD_TOKEN"):
        say("HEPHERD_TOKEN is set, and is used in place of this login: unset it.")
    elif default_url() != url:
        say("HEPHERD_URL names another service: unset it to use this login.")


@app.command(rich_help_panel=_PANEL)
def logout(url: _Url = None, as_json: AsJson = False) -> None:
    """Revoke the saved token, and forget it."""
    from hepherd.client import saved_logins
    from hepherd.client.accounts import AccountsClient
    from hepherd.client.connection import Connection, RequestError, UnreachableError
    from hepherd.client.settings import default_url

    url = url.rstrip("/") if url else default_url()
    login = saved_logins.read().logins.get(url)
    if login is None:
        raise BadJobError("no_token", f"there is no saved login for {url}.")
    revoked = True
    try:
        AccountsClient(Connection(url, login.token)).log_out()
    except UnreachableError:
        raise  # the token is kept, so that it can still be revoked
    except RequestError as error:
        if error.code not in _ENDED:
            revoked = False
            say(f"The token is forgotten, but not revoked: {error.message}")
    with saved_logins.changing() as saved:
        saved.logins.pop(url, None)
    result = {"url": url, "revoked": revoked}
    print(json.dumps(result) if as_json else printable(f"Logged out of {url}."))


@app.command(rich_help_panel=_PANEL)
def whoami(as_json: AsJson = False) -> None:
    """Show your account, with its role and quotas."""
    from hepherd.cli.account_views import print_accounts

    me = connect().me()
    if as_json:
        print(me.model_dump_json(indent=2))
    else:
        print_accounts([me])


@app.command(rich_help_panel=_PANEL)
def standings(as_json: AsJson = False) -> None:
    """Show what each user has had of the cluster; the least for their share comes first."""
    from hepherd.cli.account_views import print_standings

    page = connect().standings()
    if as_json:
        print(page.model_dump_json(indent=2))
    else:
        print_standings(page)


@app.command(rich_help_panel=_PANEL)
def audit(
    user: Annotated[str | None, typer.Option(help="Only what this user did.")] = None,
    action: Annotated[str | None, typer.Option(help="Only this, such as cancel_job.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=1000, help="At most this many.")] = 50,
    cursor: Annotated[str | None, typer.Option(help="Go on from an earlier page.")] = None,
    as_json: AsJson = False,
) -> None:
    """List logins and changes, newest first; for admins."""
    from hepherd.cli.account_views import print_audit

    page = connect().audit(user, action, cursor, limit)
    if as_json:
        print(page.model_dump_json(indent=2))
    else:
        print_audit(page)


def _new_token(url: str, user: str | None, password_stdin: bool, browser: bool) -> str:
    import httpx

    from hepherd.client.accounts import LoginClient
    from hepherd.domain.tokens import TokenLogin

    client = LoginClient(url)
    has_oidc = client.methods().oidc is not None
    address = httpx.URL(url)
    if address.scheme == "http" and address.host not in ("127.0.0.1", "::1", "localhost"):
        say(f"Warning: {url} is not https, so the network can read what you send.")
    token_name = printable(f"login from {socket.gethostname()}")[:100]

    def show(code: str) -> None:
        say(f"Open {url}/approve in any browser, and enter the code {code}")

    if browser or (has_oidc and not user and not password_stdin):
        return client.with_code(token_name, show).token
    if user is None:
        if not sys.stdin.isatty():
            raise BadJobError("bad_option", "with no terminal, give --user and --password-stdin.")
        user = str(typer.prompt("Name", err=True))
    password = secret("Password", password_stdin)
    asked = checked(TokenLogin, name=user, password=password, token_name=token_name)
    return client.with_password(asked).token
