"""Tells the service's storage from a folder that only has its path, as where a mount is missing."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

from hepherd.domain.errors import BadJobError, HepherdError

_MARK = ".storage-id"  # a symlink, as that is made whole or not at all


def mark(storage: Path) -> str:
    """Its id, which the first API to start gives it."""
    try:
        with suppress(FileExistsError):
            (storage / _MARK).symlink_to(secrets.token_hex(8))
        return str((storage / _MARK).readlink())
    except OSError as error:
        problem = f"cannot write in '{storage}': {error.strerror}."
        raise BadJobError("bad_path", problem, "--storage") from None


def require_storage(storage: Path, storage_id: str) -> None:
    try:
        is_shared = str((storage / _MARK).readlink()) == storage_id
    except OSError:
        is_shared = False
    if not is_shared:
        raise HepherdError("no_storage", f"'{storage}' is not the service's storage: mount it.")
    if not os.access(storage, os.W_OK):
        raise HepherdError("no_storage", f"the node cannot write in the storage, '{storage}'.")
