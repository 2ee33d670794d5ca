"""`oidc-provider`, a certified OpenID provider, on loopback. `provider.mjs` sets it up."""

import json
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

CLIENT_ID, PUBLIC_CLIENT_ID = "hepherd", "hepherd-public"
CLIENT_SECRET = "s3cret+with/signs=that%need:escaping"


def issuer_at(listener: socket.socket) -> str:
    """To a browser, `localhost` is another site than the service's 127.0.0.1."""
    return f"http://localhost:{listener.getsockname()[1]}"


@contextmanager
def providing(listener: socket.socket, service_url: str) -> Iterator[None]:
    """Requests wait in the listener's queue until it is ready. It ends when its input closes."""
    way_back = {"redirect_uris": [f"{service_url}/login/oidc/callback"]}
    clients = [
        {"client_id": CLIENT_ID, "client_secret": CLIENT_SECRET, **way_back},
        {"client_id": PUBLIC_CLIENT_ID, "token_endpoint_auth_method": "none", **way_back},
    ]
    settings = {"descriptor": listener.fileno(), "issuer": issuer_at(listener), "clients": clients}
    node, script = Path(sys.executable).with_name("node"), Path(__file__).with_suffix(".mjs")
    command = [node, script, json.dumps(settings)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()]):
        yield
