"""Runs ROOT's own programs, from the toolchain that this Python belongs to."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

_TOOLS = Path(sys.prefix) / "bin"
_MACROS = Path(__file__).parent / "macros"
# The last three are the lines of rootcling's remark on the toolchain's newer C++ library.
_HARMLESS = re.compile(
    r"Info in |Warning in <TClass::Init>: no dictionary for class "
    r"|Warning in cling::.*CheckABI|  Possible C.. standard library|  Extraction of runtime"
)


def run_program(name: str, *arguments: str | Path) -> str:
    """What it printed. ROOT reports a damaged file only by message, so any warning fails."""
    result = subprocess.run(
        [_TOOLS / name, *arguments],
        env=os.environ | {"PATH": f"{_TOOLS}{os.pathsep}{os.environ['PATH']}"},
        capture_output=True,
        text=True,
        check=False,
    )
    messages = [line for line in result.stderr.splitlines() if not _HARMLESS.match(line)]
    assert (result.returncode, messages) == (0, []), result.stderr
    return result.stdout


def compile_dictionary(header: str, folder: Path) -> Path:
    """Returns the library."""
    call = f'gSystem->CompileMacro("{_MACROS / header}", "kOs", "", "{folder}")'
    compiling = f'gSystem->SetFlagsOpt("-O0"); exit(!{call});'
    run_program("root", "-l", "-b", "-q", "-e", compiling)
    [library] = folder.rglob("*.so")
    return library


def run_macro(name: str, *paths: Path, library: Path | None = None) -> str:
    arguments = ", ".join(json.dumps(str(path)) for path in paths)
    loading = ["-e", f'gSystem->Load("{library}");'] if library else []
    printed = run_program("root", "-l", "-b", "-q", *loading, f"{_MACROS / name}.cpp({arguments})")
    return printed.partition(")...\n")[2]  # after ROOT's "Processing" line
