"""Opens a port to serve on."""

import errno
import socket

from hepherd.domain.errors import BadJobError

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8420


def listen(host: str, port: int) -> socket.socket:
    """Port 0 is any free one."""
    try:
        return socket.create_server((host, port), backlog=1024)
    except OSError as error:
        cause = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
        problem = f"cannot listen on {host}:{port}: {cause}. Choose another --port (0: any free)."
        raise BadJobError("port_unavailable", problem) from None
