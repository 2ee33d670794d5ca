"""Finds the files that a path or glob names, or says why it names none."""

import glob
import os
import stat
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from hepherd.domain.errors import BadJobError, did_you_mean
from hepherd.domain.urls import shown

_MAX_PATH_CHARACTERS = 4096
_MAX_PATH_PARTS = 128  # glob recurses once for each

# Called with a path and its place in the job file before the path, or a folder's content, is used
# or named in a message. It raises `BadJobError` to refuse the path.
type PathGuard = Callable[[Path, str], None]


def allow_all(_path: Path, _place: str) -> None:
    pass


def anchor_path(path: str, folder: Path) -> str:
    if "://" in path:
        return path
    return str(folder / os.path.expanduser(path))  # noqa: PTH111 - Path's raises on an unknown user


def anchor_pattern(pattern: str, folder: Path) -> str:
    """Like `anchor_path`, for what may be a glob. The folder's own name is never part of one."""
    path = anchor_path(pattern, folder)
    if not glob.has_magic(pattern) or os.path.lexists(path):
        return path
    return anchor_path(pattern, Path(glob.escape(str(folder))))


def local_path(text: str, place: str) -> Path:
    """Refuses what cannot be a file's absolute path."""
    if len(text) > _MAX_PATH_CHARACTERS or text.count("/") > _MAX_PATH_PARTS:
        raise BadJobError("bad_path", "the path is too long.", place)
    if "://" in text:
        problem = f"'{shown(text)}' is a URL, and only event files can be remote."
        raise BadJobError("bad_path", problem, place)
    if not text.startswith("/"):
        raise BadJobError("bad_path", f"'{text}' must be an absolute path.", place)
    return Path(text)


def expand(pattern: str, place: str, guard: PathGuard, room: int, missing_ok: bool) -> list[str]:
    """At most `room` files, sorted. Even with `missing_ok`, a glob must match something."""
    path = local_path(pattern, place)
    if not glob.has_magic(pattern) or os.path.lexists(pattern):
        matches = [pattern]
    else:
        guard(next(p for p in path.parents if not glob.has_magic(str(p))), place)
        matches = sorted(islice(glob.iglob(pattern, recursive=True), room + 1))  # noqa: PTH207
    if not matches:
        if glob.has_magic(str(path.relative_to(_first_missing(path).parent))):
            advice = nearest_file(path, guard)
            raise BadJobError("no_match", f"no file matches '{pattern}'.{advice}", place)
        matches = [pattern]  # a plain name, in a folder such as `run[1]`
    if len(matches) > room:
        raise BadJobError("too_large", "a job may read at most a million files.", place)
    for match in matches:
        check_file(Path(match), place, guard, missing_ok)
    return matches


def check_file(
    path: Path, place: str = "", guard: PathGuard = allow_all, missing_ok: bool = False
) -> None:
    """Refuses an absolute path that is not a regular file's."""
    guard(path, place)
    _check_name(path, place)
    try:
        mode = path.stat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        if missing_ok:
            return
        problem = f"there is no file '{path}'.{nearest_file(path, guard)}"
        raise BadJobError("missing_file", problem, place) from None
    except OSError as error:
        raise BadJobError("bad_path", f"cannot reach '{path}': {error.strerror}.", place) from None
    if stat.S_ISDIR(mode):
        problem = f"'{path}' is a folder: name a file, or for inputs write '{path}/*.root'."
        raise BadJobError("bad_path", problem, place)
    if not stat.S_ISREG(mode):
        raise BadJobError("bad_path", f"'{path}' is not a regular file.", place)


def check_folder(path: Path, place: str, guard: PathGuard) -> None:
    guard(path, place)
    _check_name(path, place)
    if not os.path.isdir(path):  # noqa: PTH112 - never raises
        advice = "" if os.path.lexists(path) else nearest_file(path, guard)
        raise BadJobError("missing_file", f"there is no folder '{path}'.{advice}", place)


def _check_name(path: Path, place: str) -> None:
    if str(path).encode(errors="replace").decode() != str(path):  # reports are JSON, so Unicode
        raise BadJobError("bad_path", f"the name {str(path)!a} is not UTF-8: rename it.", place)


def nearest_file(path: Path, guard: PathGuard = allow_all) -> str:
    """Offers the nearest name for the first part of `path` that does not exist."""
    path = _first_missing(path)
    try:
        guard(path.parent, "")
        with os.scandir(path.parent) as entries:
            return did_you_mean(path.name, [entry.name for entry in islice(entries, 10_000)])
    except (OSError, BadJobError):
        return ""


def _first_missing(path: Path) -> Path:
    while not os.path.lexists(path.parent):
        path = path.parent
    return path
