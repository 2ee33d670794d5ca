"""Which service the client talks to, and as whom."""

import os

from hepherd.client.connection import Connection
from hepherd.domain.errors import BadJobError
from hepherd.listener import DEFAULT_PORT, LOOPBACK


def default_connection() -> Connection:
    token = os.environ.get("HEPHERD_TOKEN")
    if not token:
        problem = "set HEPHERD_URL and HEPHERD_TOKEN: 'hepherd up' prints them when it is ready."
        raise BadJobError("no_token", problem)
    return Connection(os.environ.get("HEPHERD_URL") or f"http://{LOOPBACK}:{DEFAULT_PORT}", token)
