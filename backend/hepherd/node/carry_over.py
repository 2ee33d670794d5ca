"""Starts an attempt's folder as a copy of an earlier attempt's.

A copy, because the earlier attempt's node may only be frozen, and write again when it wakes.
"""

import os
import shutil
import stat
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from hepherd.beneath import open_beneath
from hepherd.domain.errors import HepherdError
from hepherd.runtime.folder import CHECKPOINT, WORK

_CHUNK_BYTES = 2**24
_TRIES = 10
_PAUSE_SECONDS = 1.0


class _Version(NamedTuple):
    inode: int
    size_bytes: int
    modified_ns: int


class _Survey(NamedTuple):
    """Paths are relative to the folder surveyed. Links and special files are left out."""

    folders: list[Path]
    files: dict[Path, _Version]


def carry_over(earlier: Sequence[Path], folder: Path, stop: threading.Event) -> bool:
    """Copies the first of `earlier` that exists. `folder` appears complete and durable, or not.

    Returns whether it did: not if there is nothing to copy, or `stop` is set first.
    """
    for older in earlier:
        _remove(_draft_of(older))
    draft = _draft_of(folder)
    try:
        for _ in range(_TRIES):
            source = next(filter(_is_folder, earlier), None)
            if source is None:
                return False
            if _copy_if_still(source, draft, stop):
                draft.rename(folder)
                _sync(folder.parent)
                return True
            _remove(draft)
            if stop.wait(_PAUSE_SECONDS):
                return False
    except OSError as error:
        message = f"cannot copy the earlier attempt's files: {error.strerror}. Mend it and retry."
        raise HepherdError("copy_failed", message) from None
    finally:
        _remove(draft)
    message = "an earlier attempt is still writing its files. Retry once it has stopped."
    raise HepherdError("copy_failed", message)


def discard(folder: Path) -> None:
    """Removes a copy that was not used. What is left of it at any moment is no attempt's folder."""
    with suppress(OSError):
        _remove(folder.rename(_draft_of(folder)))


def remove_work(earlier: Sequence[Path]) -> None:
    """Frees the checkpoints and unfinished streams of attempts that a later one has outdone."""
    for folder in filter(_is_folder, earlier):
        _remove(folder / WORK)


def _draft_of(folder: Path) -> Path:
    return folder.with_name(f".{folder.name}.draft")


def _is_folder(path: Path) -> bool:
    return path.is_dir(follow_symlinks=False)


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)  # follows no link, not even `folder` itself


def _copy_if_still(source: Path, draft: Path, stop: threading.Event) -> bool:
    """False if `stop` is set, or if `source` changed meanwhile, so that the copy may be torn."""
    try:
        survey = _survey(source)
        for path in survey.folders:
            (draft / path).mkdir()
        # The checkpoint goes first: it then never speaks of more than the other files hold.
        for path in sorted(survey.files, key=lambda path: not path.is_relative_to(CHECKPOINT)):
            _copy_file(source, path, draft / path, stop)
        for path in survey.folders:
            _sync(draft / path)
        return not stop.is_set() and _survey(source) == survey
    except FileNotFoundError:
        return False


def _survey(source: Path) -> _Survey:
    def fail(error: OSError) -> None:
        raise error

    folders, files = [], {}
    root = open_beneath(source.parent, [source.name])
    try:
        for path, _, names, descriptor in os.fwalk(dir_fd=root, onerror=fail):
            folders.append(Path(path))
            for name in names:
                status = os.stat(name, dir_fd=descriptor, follow_symlinks=False)
                if stat.S_ISREG(status.st_mode):
                    version = _Version(status.st_ino, status.st_size, status.st_mtime_ns)
                    files[Path(path, name)] = version
    finally:
        os.close(root)
    return _Survey(sorted(folders), files)


def _copy_file(source: Path, path: Path, target: Path, stop: threading.Event) -> None:
    original = open_beneath(source.parent, [source.name, *path.parts])
    with os.fdopen(original, "rb"), target.open("xb") as copy:
        while not stop.is_set() and os.sendfile(copy.fileno(), original, None, _CHUNK_BYTES):
            # Chunk by chunk, so that a stop never waits for gigabytes to reach the disk.
            os.fdatasync(copy.fileno())


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
