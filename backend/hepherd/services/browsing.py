"""Lists the folders that jobs may read."""

import heapq
import os
import stat
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from hepherd.domain.callers import Caller
from hepherd.domain.data import DataEntry, DataFolder
from hepherd.domain.errors import BadJobError
from hepherd.inputs import one_file
from hepherd.paths import PathGuard, check_folder, local_path
from hepherd.services.deployment import Deployment

_PLACE = "path"
_MOST_SHOWN, _MOST_READ = 1000, 200_000


def list_folder(
    deployment: Deployment, caller: Caller, text: str | None, search: str
) -> DataFolder:
    """Leaves out hidden files, and whatever a job could not read."""
    if text is None:
        roots = [str(root) for root in deployment.data_roots]
        items = [DataEntry(name=root, path=root, is_folder=True, bytes=0) for root in roots]
        return DataFolder(path=None, parent=None, items=items, complete=True)
    folder, guard = local_path(text, _PLACE), deployment.guard_for(caller.name, {_PLACE: text})
    check_folder(folder, _PLACE, guard)
    try:
        with os.scandir(folder) as entries:
            found = [
                (not entry.is_dir(), entry.name)
                for entry in islice(entries, _MOST_READ)
                if _is_shown(entry.name) and search.casefold() in entry.name.casefold()
            ]
            complete = next(entries, None) is None and len(found) <= _MOST_SHOWN
    except OSError as error:
        raise BadJobError("bad_path", f"cannot read '{text}': {error.strerror}.", _PLACE) from None
    paths = [folder / name for _, name in heapq.nsmallest(_MOST_SHOWN, found)]
    parent = next(_entries([folder.parent] if folder.name else [], guard), None)
    return DataFolder(
        path=str(folder),
        parent=parent.path if parent else None,
        items=list(_entries(paths, guard)),
        complete=complete,
    )


def check_readable(deployment: Deployment, caller: Caller, text: str) -> None:
    """Refuses a path or a URL that a job could not read."""
    guard = deployment.guard_for(caller.name, {_PLACE: text})
    one_file(text, _PLACE, guard, deployment.remote_hosts)


def _is_shown(name: str) -> bool:
    return name.isprintable() and not name.startswith(".")


def _entries(paths: list[Path], guard: PathGuard) -> Iterator[DataEntry]:
    for path in paths:
        try:
            guard(path, "")
            status = path.stat()
        except (BadJobError, OSError):
            continue
        if (is_folder := stat.S_ISDIR(status.st_mode)) or stat.S_ISREG(status.st_mode):
            size_bytes = 0 if is_folder else status.st_size
            yield DataEntry(name=path.name, path=str(path), is_folder=is_folder, bytes=size_bytes)
