"""The options of `server` and `up` that say how people reach the service and log in."""

import ipaddress
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlsplit

import typer

from hepherd.domain.callers import Role
from hepherd.domain.errors import BadJobError

if TYPE_CHECKING:
    from hepherd.services.oidc import OidcSettings

OIDC_SECRET = "HEPHERD_OIDC_CLIENT_SECRET"

_PANEL = "Logging in"
_ORIGIN = r"https?://(?:[a-z0-9.-]+|\[[0-9a-f:]+\])(?::[0-9]{1,5})?"

PublicUrl = Annotated[
    str | None,
    typer.Option(metavar="URL", help="Where browsers reach the service.", rich_help_panel=_PANEL),
]
TrustedProxies = Annotated[
    list[str] | None,
    typer.Option(
        "--trusted-proxy",
        metavar="NETWORK",
        help="Believe X-Forwarded-For from here. Repeat it for more.",
        rich_help_panel=_PANEL,
    ),
]
OidcIssuer = Annotated[
    str | None,
    typer.Option(metavar="URL", help="An OpenID Connect provider.", rich_help_panel=_PANEL),
]
OidcClientId = Annotated[
    str | None,
    typer.Option(metavar="ID", help="The service's id at the provider.", rich_help_panel=_PANEL),
]
OidcSecretFile = Annotated[
    Path | None,
    typer.Option(
        resolve_path=True, help=f"Holds its secret; or set {OIDC_SECRET}.", rich_help_panel=_PANEL
    ),
]
OidcLabel = Annotated[
    str | None,
    typer.Option(metavar="TEXT", help="The provider's name on its button.", rich_help_panel=_PANEL),
]
OidcRole = Annotated[
    Role | None,
    typer.Option(
        help="Give anyone whom the provider knows an account with this role. Default: no account.",
        rich_help_panel=_PANEL,
    ),
]


def checked_public_url(url: str | None) -> str | None:
    if url is not None and not re.fullmatch(f"{_ORIGIN}/?", url.lower()):
        problem = f"expected a URL with no path, such as https://hepherd.example.org; got '{url}'."
        raise BadJobError("bad_option", problem, "--public-url")
    return url and url.lower().rstrip("/")


def checked_proxies(networks: list[str] | None) -> list[str]:
    try:
        return [str(ipaddress.ip_network(network)) for network in networks or []]
    except ValueError as error:
        raise BadJobError("bad_option", f"{error}.", "--trusted-proxy") from None


def client_secret(file: Path | None) -> str | None:
    """None for a public client."""
    if file is None:
        return os.environ.get(OIDC_SECRET) or None
    try:
        if secret := file.read_text().strip():
            return secret
        cause = "it is empty"
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", "it is not text")
    raise BadJobError("bad_option", f"cannot use '{file}': {cause}.", "--oidc-client-secret-file")


def check_oidc(issuer: str | None, client_id: str | None, *dependent: object) -> None:
    if issuer is None:
        if client_id or any(dependent):
            raise BadJobError("bad_option", "the other --oidc options need it.", "--oidc-issuer")
        return
    is_local = re.match(r"http://(127\.0\.0\.1|localhost|\[::1\])([:/]|$)", issuer)
    is_url = re.fullmatch(f'{_ORIGIN}(/[!"$->@-~]*)?', issuer)
    if not is_url or not (is_local or issuer.startswith("https:")):
        problem = f"expected an https URL (http only on loopback); got '{issuer}'."
        raise BadJobError("bad_option", problem, "--oidc-issuer")
    if not client_id:
        raise BadJobError("bad_option", "--oidc-issuer needs it.", "--oidc-client-id")


def oidc_settings(
    public_url: str | None,
    issuer: str | None,
    client_id: str | None,
    secret_file: Path | None,
    label: str | None,
    role: Role | None,
) -> "OidcSettings | None":
    from hepherd.api.login_links import CALLBACK_PATH
    from hepherd.services.oidc import OidcSettings

    check_oidc(issuer, client_id, secret_file, label, role)
    if issuer is None or client_id is None:
        return None
    if public_url is None:
        problem = "--oidc-issuer needs it, as the provider sends browsers back there."
        raise BadJobError("bad_option", problem, "--public-url")
    label = label or str(urlsplit(issuer).hostname)
    secret = client_secret(secret_file)
    return OidcSettings(issuer, client_id, secret, public_url + CALLBACK_PATH, label, role)
