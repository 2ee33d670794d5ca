"""Where the parts of this installation are."""

import sys
from pathlib import Path

_PROJECT = Path(__file__).resolve().parents[2]

RUNTIME = _PROJECT / "build" / "libexec" / "hepherd-runtime"
LAUNCHER = RUNTIME.with_name("hepherd-launcher")
FETCHER = RUNTIME.with_name("hepherd-fetcher")
DASHBOARD = _PROJECT / "build" / "dashboard"
MIGRATIONS = _PROJECT / "migrations"
TOOLCHAIN = Path(sys.prefix)
# All of it that a job may load, import or compile against.
SOFTWARE = (
    TOOLCHAIN,
    RUNTIME.parent,
    _PROJECT / "build" / "include",
    _PROJECT / "worker-runtime" / "include",
    _PROJECT / "backend",
)


def program(name: str) -> Path:
    """A program of the conda-forge environment that this Python belongs to."""
    return TOOLCHAIN / "bin" / name
