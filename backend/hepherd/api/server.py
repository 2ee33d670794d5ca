"""Serves the API."""

import socket
from collections.abc import Sequence

import uvicorn

from hepherd.api.access import Tokens
from hepherd.api.app import create_app
from hepherd.services.deployment import Deployment
from hepherd.services.oidc import OidcSettings, Provider


def serve(
    deployment: Deployment,
    tokens: Tokens,
    listener: socket.socket,
    public_url: str | None = None,
    oidc: OidcSettings | None = None,
    trusted_proxies: Sequence[str] = (),
) -> None:
    """Returns after SIGINT or SIGTERM."""
    app = create_app()
    app.state.deployment = deployment
    app.state.tokens = tokens
    app.state.public_url = public_url
    app.state.oidc = Provider(oidc) if oidc else None
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,  # a login link holds the token
        # By default uvicorn believes loopback, where any user could then choose an address.
        proxy_headers=bool(trusted_proxies),
        forwarded_allow_ips=list(trusted_proxies),
        server_header=False,
        timeout_graceful_shutdown=3,
    )
    server = uvicorn.Server(config)
    app.state.is_stopping = lambda: server.should_exit  # so that open streams end
    server.run([listener])
