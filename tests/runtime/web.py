"""An HTTP/1.1 server on loopback, which can behave as each kind of real one does, and misbehave."""

import ssl
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Literal, Self
from urllib.parse import unquote, urlsplit

from runtime.authority import Authority

# What it does when asked for several ranges: sends them, in order or backwards; sends one that
# covers them, or the first; sends the whole file, as S3 does; or refuses. The last two know no
# ranges at all, and one of them does not say how long a file is.
type Ranges = Literal["many", "backwards", "merged", "first", "one", "416", "none", "chunked"]
# Stop halfway; never answer; answer with a status; or with a status and a `Location`.
type Trick = Literal["drop", "hang"] | int | tuple[int, str] | None


@dataclass
class Request:
    number: int
    target: str
    spans: list[tuple[int, int]]
    authorization: str | None
    client_port: int
    sent_bytes: int = 0


class Web(ThreadingHTTPServer):
    """`trick` is called first for each request, in its thread."""

    request_queue_size = 64

    def __init__(
        self,
        folder: Path,
        ranges: Ranges = "many",
        trick: Callable[[Request], Trick] = lambda _: None,
        token: str | None = None,
        tls: Authority | None = None,
        wants_proxy: bool = False,
    ) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder, self.ranges, self.trick, self.token = folder, ranges, trick, token
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        self.requests: list[Request] = []
        self.lock, self.closing = threading.Lock(), threading.Event()
        if tls is not None:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(tls.host_certificate, tls.host_key)
            context.load_verify_locations(tls.certificate)
            context.verify_mode = ssl.CERT_REQUIRED if wants_proxy else ssl.CERT_NONE
            context.verify_flags |= ssl.VERIFY_ALLOW_PROXY_CERTS
            self.socket = context.wrap_socket(self.socket, True, do_handshake_on_connect=False)

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()

    @property
    def sent_bytes(self) -> int:
        return sum(request.sent_bytes for request in self.requests)

    @property
    def authorizations(self) -> set[str | None]:
        return {request.authorization for request in self.requests}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Web

    def handle(self) -> None:
        with suppress(OSError):  # a client may hang up, or fail the handshake
            super().handle()

    def log_message(self, *_: object) -> None:
        pass

    def do_GET(self) -> None:
        web = self.server
        asked = self.headers.get("Range", "").removeprefix("bytes=")
        spans = [(int(a), int(b) + 1) for a, b in (r.split("-") for r in asked.split(",") if r)]
        with web.lock:
            authorization, port = self.headers["Authorization"], self.client_address[1]
            request = Request(len(web.requests), self.path, spans, authorization, port)
            web.requests.append(request)
        trick, file = web.trick(request), web.folder / unquote(urlsplit(self.path).path)[1:]
        if trick == "hang":
            web.closing.wait()
            self.close_connection = True
        elif isinstance(trick, tuple):
            self._start(trick[0], {"Location": trick[1], "Content-Length": 0})
        elif isinstance(trick, int):
            self._start(trick, {"Content-Length": 0})
        elif web.token and authorization != f"Bearer {web.token}":
            self._start(403 if authorization else 401, {"Content-Length": 0})
        elif not file.is_file():
            self._start(404, {"Content-Length": 0})
        else:
            self._send(request, file, drops=trick == "drop")

    def _send(self, request: Request, file: Path, drops: bool) -> None:
        status, headers, body = self._answer(request.spans, file.read_bytes())
        headers["ETag"] = f'"{file.stat().st_mtime_ns}"'
        headers.setdefault("Content-Type", "text/html" if file.suffix == ".html" else "x/y")
        if self.server.ranges == "chunked":
            headers["Transfer-Encoding"] = "chunked"
            body = b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body)
        else:
            headers["Content-Length"] = len(body)
        self._start(status, headers)
        body = body[: len(body) // 2] if drops else body
        request.sent_bytes, self.close_connection = len(body), drops
        self.wfile.write(body)

    def _answer(self, spans: list[tuple[int, int]], content: bytes) -> tuple[int, dict, bytes]:
        kind, size = self.server.ranges, len(content)
        if not spans or kind in ("none", "chunked") or (kind == "one" and spans[1:]):
            return 200, {}, content
        if spans[0][0] >= size or (kind == "416" and spans[1:]):
            return 416, {}, b""
        spans = {
            "backwards": spans[::-1],
            "merged": [(spans[0][0], spans[-1][1])],
            "first": spans[:1],
        }.get(kind, spans)
        parts = [(f"bytes {a}-{min(b, size) - 1}/{size}", content[a:b]) for a, b in spans]
        if len(parts) == 1:
            return 206, {"Content-Range": parts[0][0]}, parts[0][1]
        part = b"\r\n--cut\r\nContent-Type: x/y\r\nContent-Range: %b\r\n\r\n%b"
        body = b"".join(part % (where.encode(), data) for where, data in parts)
        return (
            206,
            {"Content-Type": "multipart/byteranges; boundary=cut"},
            body + b"\r\n--cut--\r\n",
        )

    def _start(self, status: int, headers: dict) -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
