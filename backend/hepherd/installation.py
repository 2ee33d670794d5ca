"""Where the parts of this installation are."""

import sys
from pathlib import Path

_PROJECT = Path(__file__).resolve().parents[2]

RUNTIME = _PROJECT / "build" / "libexec" / "hepherd-runtime"
DASHBOARD = _PROJECT / "build" / "dashboard"
MIGRATIONS = _PROJECT / "migrations"


def program(name: str) -> Path:
    """A program of the conda-forge environment that this Python belongs to."""
    return Path(sys.prefix) / "bin" / name
