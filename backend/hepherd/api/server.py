"""Serves the API."""

import socket

import uvicorn

from hepherd.api.access import Tokens
from hepherd.api.app import create_app
from hepherd.services.deployment import Deployment


def serve(deployment: Deployment, tokens: Tokens, listener: socket.socket) -> None:
    """Returns after SIGINT or SIGTERM."""
    app = create_app()
    app.state.deployment = deployment
    app.state.tokens = tokens
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,  # a login link holds the token
        server_header=False,
        timeout_graceful_shutdown=3,
    )
    uvicorn.Server(config).run([listener])
