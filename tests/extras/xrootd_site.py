"""Real XRootD servers, in a user and a network namespace: one refuses root, and listens on all."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from cluster.network import IP
from e2e.harness import eventually

from hepherd import installation

_UNSHARE = ["unshare", "--user", "--map-user=1000", "--map-group=1000", "--net", "--keep-caps"]


def can_make_site() -> bool:
    tools = IP and shutil.which("unshare") and shutil.which("nsenter")
    return bool(tools) and subprocess.run([*_UNSHARE, "true"], capture_output=True).returncode == 0


class Site:
    """Serves `folder / "store"` as `/store`. A command that is run `inside` can reach it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        (folder / "store").mkdir()
        self._holder = subprocess.Popen(
            [*_UNSHARE, "sh", "-c", f"{IP} link set lo up && echo up && exec cat"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self._holder.stdout.readline() == b"up\n"
        self.inside = ["nsenter", f"--target={self._holder.pid}", "-U", "-n"]
        self.inside.append("--preserve-credentials")

    def close(self) -> None:
        self._holder.communicate()

    @contextmanager
    def server(self, port: int, *settings: str) -> Iterator[psutil.Process]:
        configuration, log = self.folder / f"{port}.cfg", self.folder / f"{port}.log"
        common = [f"xrd.port {port}", "all.export /store", f"oss.localroot {self.folder}"]
        configuration.write_text(
            "\n".join([*common, "all.adminpath /proc/self/cwd", *settings, ""])
        )
        command = [installation.program("xrootd"), "-c", configuration, "-I", "v4"]
        with log.open("wb") as output:
            process = subprocess.Popen(
                [*self.inside, *command],
                cwd=self.folder,
                env={"PATH": os.defpath},
                stdout=output,
                stderr=output,
            )

        def is_ready() -> bool:
            assert process.poll() is None, log.read_text()
            return f":{port} initialization completed" in log.read_text()

        try:
            eventually(is_ready, "xrootd to start")
            yield psutil.Process(process.pid)
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            process.wait()

    def log(self, port: int) -> str:
        return (self.folder / f"{port}.log").read_text()
