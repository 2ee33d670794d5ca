"""One user's uploads on the shared storage, which several APIs may change at once.

    .contents/<sha256>[x]-<bytes>   each content once; `x` if it is executable
    .drafts/<random>-<bytes>        what is being written or removed
    v1-<digest>-<bytes>/            an upload, whose files are hard links to contents

Each name ends in the room that it takes, so three listings give the total. Everything gets its
name by a rename. An upload's time of modification is when it was last sent.
"""

import hashlib
import os
import re
import secrets
import shutil
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hepherd.domain.uploads import Manifest, UploadFile
from hepherd.removal import remove

UPLOAD_NAME_PATTERN = "v1-[0-9a-f]{32}-[0-9]+"
BLOCK_BYTES = 4096  # the least that a file or folder counts for
_ABANDONED_SECONDS = 3600


class Draft:
    """A content on its way in."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.size_bytes = 0
        self._hash = hashlib.sha256()
        self._file = path.open("xb")

    @property
    def sha256(self) -> str:
        return self._hash.hexdigest()

    def write(self, chunk: bytes) -> None:
        self._file.write(chunk)
        self._hash.update(chunk)
        self.size_bytes += len(chunk)

    def sync(self) -> None:
        self._file.flush()
        os.fsync(self._file.fileno())

    def discard(self) -> None:
        with suppress(OSError):  # closing writes, and the disk may be full
            self._file.close()
        self.path.unlink(missing_ok=True)


class UploadStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._contents = folder / ".contents"
        self._drafts = folder / ".drafts"

    def used_bytes(self) -> int:
        """Drafts count for all that they may grow to."""
        self._remove_abandoned()
        names = [*_names(self._drafts), *_names(self._contents), *self.names()]
        sizes = (name.rpartition("-")[2] for name in names)
        return sum(max(int(size), BLOCK_BYTES) for size in sizes if size.isdecimal())

    def names(self) -> list[str]:
        return [name for name in _names(self.folder) if re.fullmatch(UPLOAD_NAME_PATTERN, name)]

    def path_of(self, manifest: Manifest) -> Path:
        return self.folder / f"v1-{manifest.digest()[:32]}-{own_bytes(manifest)}"

    def renew(self, name: str) -> bool:
        """Whether the upload exists. If so, it counts as sent just now."""
        try:
            os.utime(self.folder / name)
        except FileNotFoundError:
            return False
        return True

    def missing(self, manifest: Manifest) -> list[UploadFile]:
        """One file for each content that is not here."""
        by_content = {self._content(f.sha256, f.bytes, f.executable): f for f in manifest.files}
        return [file for content, file in by_content.items() if not content.exists()]

    def begin(self, most_bytes: int) -> Draft:
        return Draft(self._draft_path(most_bytes))

    def keep(self, draft: Draft, executable: bool) -> None:
        content = self._content(draft.sha256, draft.size_bytes, executable)
        if content.exists():  # replacing it would leave uploads with a copy that is not counted
            return
        draft.sync()
        draft.path.chmod(0o555 if executable else 0o444)
        self._contents.mkdir(exist_ok=True)
        draft.path.replace(content)

    def assemble(self, manifest: Manifest) -> None:
        """Raises `FileNotFoundError` if a content has been removed meanwhile."""
        with self._scratch(own_bytes(manifest)) as draft:
            folders = [draft, *(draft / path for path in manifest.all_folders())]
            for folder in folders:
                folder.mkdir()
            for file in manifest.files:
                _link(self._content(file.sha256, file.bytes, file.executable), draft / file.path)
            for folder in folders:
                _sync(folder)
            try:
                draft.rename(self.path_of(manifest))
            except OSError:
                if not self.renew(self.path_of(manifest).name):  # else another request was first
                    raise
            _sync(self.folder)

    def sent_before(self, moment: float) -> list[str]:
        return [name for name in self.names() if _is_older(self.folder / name, moment)]

    def remove(self, names: Collection[str], sent_before: float) -> None:
        """Those of these uploads that are not sent again meanwhile, then the unused contents."""
        for name in names:
            # Once it is renamed, a sender no longer finds it, and makes it anew.
            with self._scratch(0) as doomed, suppress(OSError):
                (self.folder / name).rename(doomed)
                if not _is_older(doomed, sent_before):
                    doomed.rename(self.folder / name)
        for name in _names(self._contents):
            with suppress(FileNotFoundError):
                status = (self._contents / name).lstat()
                if status.st_nlink == 1 and status.st_mtime < sent_before:
                    (self._contents / name).unlink()
        self._remove_abandoned()

    def _content(self, sha256: str, size_bytes: int, executable: bool) -> Path:
        return self._contents / f"{sha256}{'x' if executable else ''}-{size_bytes}"

    def _draft_path(self, size_bytes: int) -> Path:
        self._drafts.mkdir(parents=True, exist_ok=True)
        return self._drafts / f"{secrets.token_hex(16)}-{size_bytes}"

    @contextmanager
    def _scratch(self, size_bytes: int) -> Iterator[Path]:
        path = self._draft_path(size_bytes)
        try:
            yield path
        finally:
            remove(path)

    def _remove_abandoned(self) -> None:
        for name in _names(self._drafts):
            with suppress(FileNotFoundError):  # by ctime, which a rename sets
                if (self._drafts / name).lstat().st_ctime < time.time() - _ABANDONED_SECONDS:
                    remove(self._drafts / name)


def own_bytes(manifest: Manifest) -> int:
    """The room that an upload takes besides its contents."""
    return BLOCK_BYTES * (1 + len(manifest.files) + len(manifest.all_folders()))


def _link(content: Path, target: Path) -> None:
    try:
        target.hardlink_to(content)
    except FileNotFoundError:
        raise
    except OSError:  # the file system has no hard links, or no more for this file
        shutil.copy(content, target)
        _sync(target)


def _names(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)  # noqa: PTH208 - several times as fast
    except (FileNotFoundError, NotADirectoryError):
        return []


def _is_older(path: Path, moment: float) -> bool:
    try:
        return path.lstat().st_mtime < moment
    except FileNotFoundError:
        return False


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
