"""Holds a job inside one event, so that a test acts at a known moment and never on a clock."""

from pathlib import Path
from tempfile import mkdtemp

import psutil

from runtime.command import Job, Running


class Gate:
    """Its step passes every event, but waits at `entry` while the gate is shut, as it is at first.

    The step's text is the same open or shut, so a held job can be resumed.
    """

    def __init__(self, folder: Path, entry: int) -> None:
        self._arrivals = Path(mkdtemp(dir=folder, prefix="gate-"))
        self._opened = self._arrivals.with_suffix(".open")
        self.step: Job = {
            "name": "gate",
            "filter": f"""
                if (entry_ == {entry} && access("{self._opened}", F_OK) != 0) {{
                  symlink("-", ("{self._arrivals}/" + std::to_string(getpid())).c_str());
                  while (access("{self._opened}", F_OK) != 0) usleep(1000);
                }}
                return true;""",
        }

    def next_arrival(self, running: Running) -> psutil.Process:
        """The process that waits at the gate. Each is returned once."""
        arrival = running.until(lambda: next(self._arrivals.iterdir(), None))
        arrival.unlink()
        [process] = [p for p in running.processes() if str(p.pid) == arrival.name]
        return process

    def open(self) -> None:
        self._opened.touch()

    def shut(self) -> None:
        self._opened.unlink(missing_ok=True)
