"""Which service the client talks to, and as whom."""

import os

from hepherd.client import saved_logins
from hepherd.client.connection import Connection
from hepherd.domain.errors import BadJobError
from hepherd.listener import DEFAULT_PORT, LOOPBACK

_LOCAL_URL = f"http://{LOOPBACK}:{DEFAULT_PORT}"


def default_url() -> str:
    url = os.environ.get("HEPHERD_URL") or saved_logins.read().current or _LOCAL_URL
    return url.rstrip("/")


def default_connection() -> Connection:
    """A saved token goes only to the URL that it was saved for, and no other token goes there."""
    if token := os.environ.get("HEPHERD_TOKEN"):
        return Connection(os.environ.get("HEPHERD_URL") or _LOCAL_URL, token)
    url = default_url()
    if saved := saved_logins.read().logins.get(url):
        return Connection(url, saved.token)
    problem = (
        f"you are not logged in to {url}. Run 'hepherd login URL', or set HEPHERD_URL and "
        "HEPHERD_TOKEN: 'hepherd up' prints them when it is ready."
    )
    raise BadJobError("no_token", problem)
