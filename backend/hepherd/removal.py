"""Removes what a job's own code wrote, where no link may be followed."""

import os
import shutil
import stat
from contextlib import suppress


def remove(path: str | os.PathLike[str], folder: int | None = None) -> bool:
    """A file, link or folder, perhaps relative to the descriptor `folder`. Whether it is gone.

    Another process may be removing it too.
    """
    with suppress(OSError):
        os.unlink(path, dir_fd=folder)
    if _exists(path, folder):
        shutil.rmtree(path, ignore_errors=True, dir_fd=folder)
    if _exists(path, folder):
        _open_up(path, folder)
        shutil.rmtree(path, ignore_errors=True, dir_fd=folder)
    return not _exists(path, folder)


def _exists(path: str | os.PathLike[str], folder: int | None) -> bool:
    try:
        os.lstat(path, dir_fd=folder)
    except FileNotFoundError:
        return False
    return True


def _open_up(path: str | os.PathLike[str], folder: int | None) -> None:
    """Programs leave read-only folders, which cannot be emptied."""
    _make_writable(path, folder)
    with suppress(OSError):
        for _, names, _, parent in os.fwalk(path, dir_fd=folder):
            for name in names:
                _make_writable(name, parent)


def _make_writable(path: str | os.PathLike[str], folder: int | None) -> None:
    with suppress(OSError, NotImplementedError, ValueError):  # the last two: it is a link
        os.chmod(path, stat.S_IRWXU, dir_fd=folder, follow_symlinks=False)
