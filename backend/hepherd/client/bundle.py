"""The files to upload with one job, laid out as they are on this machine."""

import hashlib
import io
import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hepherd.client.needs import Source, needs
from hepherd.domain.errors import BadJobError
from hepherd.domain.sizes import format_size
from hepherd.domain.uploads import Manifest, UploadFile, UploadSpace, checked_path

SMALL_BYTES = 10 * 2**20  # what is larger, and lies in a data root, is read from there
_SMALL_FOLDER_FILES = 1000


@dataclass(frozen=True)
class Entry:
    source: Path
    size_bytes: int
    executable: bool = False
    content: bytes | None = None  # in place of the source's

    def open(self) -> io.BufferedReader | io.BytesIO:
        return self.source.open("rb") if self.content is None else io.BytesIO(self.content)


class Bundle:
    """Paths are absolute. Links are followed, and what they lead to is sent under their names."""

    def __init__(self, space: UploadSpace) -> None:
        self.notes: list[str] = []  # on what is not sent
        self._space = space
        self._entries: dict[Path, Entry] = {}
        self._folders: set[Path] = set()
        self._trees: list[Path] = []
        self._read: set[Source] = set()
        self._size_bytes = 0

    def __bool__(self) -> bool:
        return bool(self._entries or self._folders)

    @property
    def root(self) -> Path:
        """The folder on this machine that the upload's folder stands for."""
        return Path(os.path.commonpath([*self._folders, *(p.parent for p in self._entries)]))

    def is_uploaded(self, path: Path) -> bool:
        return plain(path).is_relative_to(self._space.folder)

    def is_shared(self, path: Path) -> bool:
        """The service can read it where it is."""
        paths = (plain(path), Path(os.path.realpath(path)))
        known = paths[1:] if os.path.lexists(path) else paths
        roots = self._space.data_roots
        return self.is_uploaded(path) or any(p.is_relative_to(r) for p in known for r in roots)

    def stays(self, path: Path) -> bool:
        """Small files go even from a data root, so that editing them changes no queued job."""
        if not self.is_shared(path):
            return False
        return self.is_uploaded(path) or not path.exists() or not _is_small(path)

    def has_tree(self, path: Path) -> bool:
        return any(map(plain(path).is_relative_to, self._trees))

    def add_source(self, main: Source, folder: Path) -> None:
        """With all that it needs."""
        waiting = [main]
        while waiting:
            source = waiting.pop()
            self.add_file(source.path)
            key = Source(plain(source.path), source.language, source.home)
            if key in self._read:
                continue
            self._read.add(key)
            for needed, is_absolute in needs(source, folder):
                if not os.path.isfile(needed.path):  # noqa: PTH113 - never raises
                    continue
                if not is_absolute:
                    waiting.append(needed)
                elif not self.is_shared(needed.path):
                    self.notes.append(
                        f"'{needed.path}' is not sent, as '{source.path}' names it by an absolute "
                        "path. Unless the nodes can read it there, make that path relative."
                    )

    def add_file(self, path: Path, content: bytes | None = None) -> None:
        status = path.stat()
        if (earlier := self._entries.get(plain(path))) is not None:
            if not os.path.samestat(status, earlier.source.stat()):
                problem = f"'{path}' and '{earlier.source}' would be one file in the upload"
                raise BadJobError("bad_path", f"{problem}: avoid '..' after a link.")
            if content is None:
                return
            self._size_bytes -= earlier.size_bytes
        size_bytes = status.st_size if content is None else len(content)
        executable = bool(status.st_mode & stat.S_IXUSR)
        self._entries[plain(path)] = Entry(path, size_bytes, executable, content)
        self._size_bytes += size_bytes
        self._add_detours(path)
        self._check_limits(path)

    def add_folder(self, path: Path) -> None:
        """The folder alone, with nothing in it."""
        self._folders.add(plain(path))
        self._add_detours(path)
        self._check_limits(path)

    def add_tree(self, top: Path, leave_out: frozenset[str] = frozenset()) -> None:
        """All in a folder but for what is hidden, and the files whose real paths are given."""
        if Path(os.path.realpath(Path.home())).is_relative_to(os.path.realpath(top)):
            problem = f"'{top}' holds your whole home folder: name what the job needs in it."
            raise BadJobError("bad_path", problem)
        self._trees.append(plain(top))
        for folder, names in _walk(top):
            self.add_folder(folder)
            for path in (folder / name for name in names):
                if not path.is_file():
                    self.notes.append(f"'{path}' is not sent: it is, or leads to, no regular file.")
                elif os.path.realpath(path) not in leave_out:
                    self.add_file(path)

    def entries(self) -> dict[str, Entry]:
        """By their paths in the upload."""
        root = self.root
        return {_relative(path, root): entry for path, entry in sorted(self._entries.items())}

    def manifest(self) -> Manifest:
        root, files = self.root, []
        for path, entry in self.entries().items():
            with entry.open() as file:
                sha256 = hashlib.file_digest(file, "sha256").hexdigest()
            size, executable = entry.size_bytes, entry.executable
            files.append(UploadFile(path=path, sha256=sha256, bytes=size, executable=executable))
        folders = [_relative(folder, root) for folder in sorted(self._folders - {root})]
        return Manifest(files=files, folders=folders)

    def _add_detours(self, path: Path) -> None:
        """`a/../b` leads nowhere without `a`."""
        self._folders.update(plain(p.parent) for p in (path, *path.parents) if p.name == "..")

    def _check_limits(self, latest: Path) -> None:
        limits = self._space.limits
        if len(self._entries) + len(self._folders) > limits.upload_files:
            problem = f"an upload may hold at most {limits.upload_files:,} files and folders"
            raise BadJobError("too_many_files", f"{problem}, and '{latest}' is one too many.")
        if self._size_bytes > limits.upload_bytes:
            largest = max(self._entries.values(), key=lambda entry: entry.size_bytes)
            raise BadJobError(
                "upload_too_large",
                f"an upload may hold at most {format_size(limits.upload_bytes)}, and "
                f"'{largest.source}' alone has {format_size(largest.size_bytes)}. Put large files "
                f"in a data root ({', '.join(self._space.data_roots) or 'there are none'}).",
            )


def plain(path: Path) -> Path:
    """Without `..`, and with its links as they are."""
    return Path("/", os.path.normpath(path).lstrip("/"))


def _walk(top: Path) -> Iterator[tuple[Path, list[str]]]:
    """Each folder with the names of its other entries. It leaves out what is hidden."""

    def fail(error: OSError) -> None:
        raise error

    def shown(names: list[str]) -> list[str]:
        return sorted(name for name in names if name[0] != "." and name != "__pycache__")

    for folder, folders, names in top.walk(on_error=fail):
        folders[:] = shown(folders)
        yield folder, shown(names)


def _is_small(path: Path) -> bool:
    if not path.is_dir():
        return path.stat().st_size <= SMALL_BYTES
    size_bytes = 0
    files = (folder / name for folder, names in _walk(path) for name in names)
    for count, file in enumerate(files):
        size_bytes += file.stat().st_size if file.is_file() else 0
        if size_bytes > SMALL_BYTES or count == _SMALL_FOLDER_FILES:
            return False
    return True


def _relative(path: Path, root: Path) -> str:
    try:
        return checked_path(str(path.relative_to(root)))
    except ValueError as error:
        raise BadJobError("bad_path", f"cannot upload {str(path)!a}: {error}.") from None
