"""One process of the service, which cannot outlive `up`."""

import ctypes
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from hepherd.domain.errors import HepherdError
from hepherd.up.state import StateFolder

_PR_SET_PDEATHSIG = 1
_STAND_IN_ID = 1000
_STOP_SECONDS = 20
_MAX_LOG_BYTES = 10_000_000
_FOREIGN_SETTINGS = ("HEPHERD_", "PG", "CELERY_")
_JOBS_SETTINGS = ("HEPHERD_CACHE", "HEPHERD_REMOTE_TIMEOUT", "HEPHERD_REMOTE_PATIENCE")

_libc = ctypes.CDLL(None)


@dataclass(frozen=True)
class Program:
    """Secrets go in `environment` or in files: anyone can read a command line."""

    name: str
    command: Sequence[str | Path]
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)
    stop_signal: signal.Signals = signal.SIGTERM
    inherits: Sequence[int] = ()
    refuses_root: bool = False


class Part:
    """Start it from the main thread: the kernel signals it when the thread that started it ends."""

    def __init__(self, program: Program, state: StateFolder) -> None:
        self.program = program
        self.log = state.logs / f"{program.name}.log"
        self._state = state
        self.start()

    @property
    def exit_code(self) -> int | None:
        return self._process.poll()

    def start(self) -> None:
        if self.log.exists() and self.log.stat().st_size > _MAX_LOG_BYTES:
            self.log.replace(self.log.with_suffix(".old.log"))
        inherited = {
            k: v
            for k, v in os.environ.items()
            if k in _JOBS_SETTINGS or not k.startswith(_FOREIGN_SETTINGS)
        }
        parent = os.getpid()
        try:
            with self.log.open("ab") as log:
                self._process = subprocess.Popen(
                    self.program.command,
                    env={**inherited, **self.program.environment},
                    cwd=self._state.path,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    pass_fds=[self._state.parts_lock, *self.program.inherits],
                    start_new_session=True,  # Ctrl-C reaches only `up`, which stops parts in order
                    preexec_fn=lambda: self._prepare_child(parent),
                )
        except OSError as error:
            message = f"cannot start {self.program.name}: {error}."
            raise HepherdError("part_failed", message) from None
        except subprocess.SubprocessError:
            message = (
                "PostgreSQL refuses to run as root, and this system forbids the user namespace "
                "that would hide root from it. Run 'hepherd up' as an ordinary user."
            )
            raise HepherdError("part_failed", message) from None

    def stop(self) -> None:
        self._process.send_signal(self.program.stop_signal)
        try:
            self._process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def failure(self, what_happened: str) -> HepherdError:
        ending = self.log.read_bytes()[-4000:].decode(errors="replace").splitlines()[-5:]
        message = "\n  ".join([f"{self.program.name} {what_happened}. {self.log} ends:", *ending])
        return HepherdError("part_failed", message)

    def _prepare_child(self, parent: int) -> None:
        if self.program.refuses_root and os.geteuid() == 0:
            _hide_root()
        # Until exec the child has `up`'s handler, which would swallow the signal.
        signal.signal(self.program.stop_signal, signal.SIG_DFL)
        _libc.prctl(_PR_SET_PDEATHSIG, int(self.program.stop_signal), 0, 0, 0)
        if os.getppid() != parent:
            os._exit(1)


def _hide_root() -> None:
    """Enters a user namespace in which root has another number, and still owns its files."""
    group = os.getegid()
    os.unshare(os.CLONE_NEWUSER)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{_STAND_IN_ID} 0 1")
    Path("/proc/self/gid_map").write_text(f"{_STAND_IN_ID} {group} 1")
