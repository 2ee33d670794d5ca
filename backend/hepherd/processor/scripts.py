"""Runs users' files, and knows which modules are theirs."""

import os
import site
import sys
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType

from hepherd.processor.failures import ProcessorError

_INSTALLED = (Path(sys.prefix), Path(__file__).parents[1])
_loaded: dict[Path, ModuleType] = {}


def load(script: Path) -> ModuleType:
    """Runs each file once."""
    if script not in _loaded:
        sys.dont_write_bytecode = True
        _add_software()
        # Last, so that a script called select.py does not hide the standard library's.
        if str(script.parent) not in sys.path:
            sys.path.append(str(script.parent))
        module = ModuleType(f"_hepherd_script_{len(_loaded)}")
        module.__file__ = str(script)
        sys.modules[module.__name__] = _loaded[script] = module
        exec(compile(script.read_bytes(), script, "exec", dont_inherit=True), vars(module))
    return _loaded[script]


@cache
def _add_software() -> None:
    """The packages of the job's `software`, after hepherd's own, which are already in use."""
    ours = f"python{sys.version_info.major}.{sys.version_info.minor}"
    for prefix in filter(None, os.environ.get("HEPHERD_SOFTWARE", "").split(os.pathsep)):
        packages = Path(prefix, "lib", ours, "site-packages")
        if packages.is_dir():
            site.addsitedir(str(packages))
        elif other := next(Path(prefix).glob("lib/python*/site-packages"), None):
            raise ProcessorError(
                f"the job's software has packages for {other.parent.name}, but processors run in "
                f"{ours}. Choose other software, or run the script as a command."
            )


def imported_files() -> dict[str, Path]:
    """By module name: every file that was imported, and is neither installed nor a script."""
    installed = tuple(f"{folder}/" for folder in _INSTALLED)
    found = {}
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if not isinstance(file, str) or file.startswith(installed) or "/site-packages/" in file:
            continue
        if module not in _loaded.values() and Path(file).is_file():
            found[name] = Path(file)
    return found


def check_no_module_is_hidden(script: Path) -> None:
    """An import beside `script` would silently get another step's module of the same name."""
    for name, file in imported_files().items():
        beside = None if "." in name else PathFinder.find_spec(name, [str(script.parent)])
        if beside and beside.origin and not file.samefile(beside.origin):
            raise ProcessorError(
                f"'{file}' and '{beside.origin}' are both the module {name}, and all Python steps "
                "share one interpreter. Rename one."
            )
