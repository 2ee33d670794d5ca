"""Runs ROOT's own programs, from the toolchain that this Python belongs to."""

import json
import os
import subprocess
import sys
from pathlib import Path

_TOOLS = Path(sys.prefix) / "bin"


def run_program(name: str, *arguments: str | Path) -> str:
    """What it printed. ROOT reports a damaged file only by message, so any warning fails."""
    result = subprocess.run(
        [_TOOLS / name, *arguments],
        env=os.environ | {"PATH": f"{_TOOLS}{os.pathsep}{os.environ['PATH']}"},
        capture_output=True,
        text=True,
        check=False,
    )
    messages = [line for line in result.stderr.splitlines() if not line.startswith("Info in ")]
    assert (result.returncode, messages) == (0, []), result.stderr
    return result.stdout


def run_macro(name: str, *paths: Path) -> str:
    arguments = ", ".join(json.dumps(str(path)) for path in paths)
    macro = Path(__file__).parent / "macros" / f"{name}.cpp"
    printed = run_program("root", "-l", "-b", "-q", f"{macro}({arguments})")
    return printed.partition(")...\n")[2]  # after ROOT's "Processing" line
