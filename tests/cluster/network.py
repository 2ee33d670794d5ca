"""Two network namespaces and the cable between them. The machine's own network is not touched."""

import os
import secrets
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

IP = shutil.which("ip", path=f"{os.defpath}:/usr/sbin:/sbin")
NEAR_ADDRESS, FAR_ADDRESS = "192.0.2.1", "192.0.2.2"


def can_make_namespaces() -> bool:
    probe = ["unshare", "--net", "true"]
    return IP is not None and subprocess.run(probe, capture_output=True).returncode == 0


class Cable:
    def __init__(self) -> None:
        self.near, self.far = (f"hepherd-{secrets.token_hex(4)}" for _ in range(2))
        for name in (self.near, self.far):
            _ip("netns", "add", name)
        _ip(
            "-n",
            self.near,
            "link",
            "add",
            "eth0",
            "type",
            "veth",
            "peer",
            "eth0",
            "netns",
            self.far,
        )
        for name, address in ((self.near, NEAR_ADDRESS), (self.far, FAR_ADDRESS)):
            _ip("-n", name, "address", "add", f"{address}/30", "dev", "eth0")
            for link in ("lo", "eth0"):
                _ip("-n", name, "link", "set", link, "up")

    def listen_near(self) -> socket.socket:
        """A socket stays in its namespace, whichever process serves on it."""

        def listen() -> socket.socket:
            with Path("/run/netns", self.near).open() as namespace:
                os.setns(namespace, os.CLONE_NEWNET)
            return socket.create_server((NEAR_ADDRESS, 0))

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(listen).result()

    def run_far(self) -> list[str]:
        return [str(IP), "netns", "exec", self.far]

    def cut(self) -> None:
        """At the near end, so that the far one gets no error, only silence."""
        _ip("-n", self.near, "link", "set", "eth0", "down")

    def mend(self) -> None:
        _ip("-n", self.near, "link", "set", "eth0", "up")

    def remove(self) -> None:
        for name in (self.near, self.far):
            _ip("netns", "delete", name)


def _ip(*arguments: str) -> None:
    subprocess.run([str(IP), *arguments], check=True)
