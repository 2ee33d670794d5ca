"""The API on a real port, for the client and the commands, while `Cluster` plays the nodes."""

import os
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import uvicorn
from backend.cluster import TOKENS
from fastapi.testclient import TestClient
from starlette.types import Message, Receive, Scope, Send

from hepherd.client import Client


class Served:
    """`requests` lists what came. `alter` may change what is sent, or raise to cut it off."""

    def __init__(self, api: TestClient) -> None:
        self.requests: list[tuple[str, str, dict[bytes, bytes]]] = []
        self.alter: Callable[[Scope, Message], None] = lambda _scope, _message: None
        self._app = api.app
        self._port = 0
        self.start()
        self.url = f"http://127.0.0.1:{self._port}"
        self.client = Client(self.url, TOKENS.user)
        self.environment = os.environ | {"HEPHERD_URL": self.url, "HEPHERD_TOKEN": TOKENS.user}

    def start(self) -> None:
        listener = socket.create_server(("127.0.0.1", self._port))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._port = listener.getsockname()[1]
        config = uvicorn.Config(self._serve, interface="asgi3", lifespan="off", log_config=None)
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        while not self._server.started:
            time.sleep(0.005)

    def stop(self) -> None:
        self._server.should_exit = True
        self._thread.join()

    def cli(self, hepherd: Path, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        command = [hepherd, *arguments]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.requests.append((scope["method"], scope["path"], dict(scope["headers"])))

        async def send_altered(message: Message) -> None:
            self.alter(scope, message)
            await send(message)

        await self._app(scope, receive, send_altered)


@contextmanager
def serving(api: TestClient) -> Iterator[Served]:
    served = Served(api)
    try:
        yield served
    finally:
        served.stop()


def write(folder: Path, files: dict[str, str | bytes]) -> Path:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def files_in(folder: Path | str) -> list[str]:
    paths = (path for path in Path(folder).rglob("*") if not path.is_dir())
    return sorted(str(path.relative_to(folder)) for path in paths)
