"""Talks to the API over HTTP. `docs/client.md` shows how: `from hepherd.client import Client`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hepherd.client.connection import RequestError, UnreachableError
    from hepherd.client.facade import Client, JobFailedError, WaitTimeoutError
    from hepherd.client.logs import LogLine
    from hepherd.client.sending import Sent
    from hepherd.domain.errors import BadJobError, HepherdError

__all__ = [
    "BadJobError",
    "Client",
    "HepherdError",
    "JobFailedError",
    "LogLine",
    "RequestError",
    "Sent",
    "UnreachableError",
    "WaitTimeoutError",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Imports on first use: nodes and most commands need only a few of these modules."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("hepherd.client.facade"), name)
