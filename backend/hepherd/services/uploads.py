"""Takes users' files, within limits."""

import errno
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from hepherd.db import retention
from hepherd.domain.callers import Caller
from hepherd.domain.errors import BadJobError
from hepherd.domain.job import Spec
from hepherd.domain.sizes import format_size
from hepherd.domain.uploads import (
    Manifest,
    TooLargeError,
    Upload,
    UploadedFile,
    UploadFile,
    UploadLimits,
    UploadSpace,
    checked_path,
)
from hepherd.services.database import UnavailableError
from hepherd.services.deployment import Deployment
from hepherd.services.upload_store import BLOCK_BYTES, UPLOAD_NAME_PATTERN, UploadStore, own_bytes

LIMITS = UploadLimits(upload_bytes=2**30, upload_files=5000, total_bytes=20 * 2**30)


def space(deployment: Deployment, caller: Caller) -> UploadSpace:
    store = _store(deployment, caller)
    return UploadSpace(
        folder=str(store.folder),
        used_bytes=store.used_bytes(),
        limits=LIMITS,
        data_roots=list(map(str, deployment.data_roots)),
    )


def create(deployment: Deployment, caller: Caller, manifest: Manifest) -> Upload:
    """Makes the folder if all its contents are here; otherwise says which are not."""
    if len(manifest.files) + len(manifest.all_folders()) > LIMITS.upload_files:
        message = f"an upload may hold at most {LIMITS.upload_files:,} files and folders."
        raise TooLargeError("too_many_files", f"{message} Pack them into an archive.")
    _check_size(sum(file.bytes for file in manifest.files))
    store = _store(deployment, caller)
    folder = store.path_of(manifest)
    with _writing():
        while not store.renew(folder.name):
            missing = store.missing(manifest)
            needed = own_bytes(manifest) + sum(max(file.bytes, BLOCK_BYTES) for file in missing)
            _check_total(store.used_bytes() + needed)
            if missing:
                return Upload(folder=str(folder), missing=[file.path for file in missing])
            try:
                store.assemble(manifest)
            except FileNotFoundError:
                if not store.missing(manifest):  # else retention took a content just now
                    raise
    return Upload(folder=str(folder), missing=[])


def mark_used(deployment: Deployment, caller: Caller, spec: Spec) -> None:
    """Before a job's paths are checked: retention then spares its uploads until it is stored."""
    store = _store(deployment, caller)
    for name in set(re.findall(UPLOAD_NAME_PATTERN, spec.model_dump_json())):
        with suppress(OSError):  # the check of its paths says what is wrong
            store.renew(name)


def clear(deployment: Deployment, caller: Caller) -> UploadSpace:
    """Removes the caller's uploads, but for those that a queued or running job names."""
    store, moment = _store(deployment, caller), time.time()
    with deployment.database.transaction() as session:
        named = retention.matches_in_specs(session, caller.name, UPLOAD_NAME_PATTERN, ended=False)
    store.remove(set(store.names()) - named, moment)
    return space(deployment, caller)


class Arrival:
    """One file's content, piece by piece. The caller must `close` it, however it ends."""

    def __init__(self, deployment: Deployment, caller: Caller, declared_bytes: int | None) -> None:
        self._deployment, self._caller = deployment, caller
        self._store = _store(deployment, caller)
        if declared_bytes is None:
            free_bytes = LIMITS.total_bytes - self._store.used_bytes()
            declared_bytes = max(min(LIMITS.upload_bytes, free_bytes), 0)
        _check_size(declared_bytes)
        self._most_bytes = declared_bytes
        # The room is taken first and checked after, so that senders at once see each other's.
        with _writing():
            self._draft = self._store.begin(declared_bytes)
        try:
            _check_total(self._store.used_bytes())
        except BaseException:
            self.close()
            raise

    def write(self, chunk: bytes) -> None:
        if (size_bytes := self._draft.size_bytes + len(chunk)) > self._most_bytes:
            _check_size(size_bytes)
            raise _full()
        with _writing():
            self._draft.write(chunk)

    def keep_content(self, sha256: str, executable: bool) -> None:
        if self._draft.sha256 != sha256:
            problem = "what arrived does not have that SHA-256: did the file change meanwhile?"
            raise BadJobError("bad_checksum", problem)
        with _writing():
            self._store.keep(self._draft, executable)

    def keep_file(self, name: str, executable: bool) -> UploadedFile:
        """As an upload of its own. `name` has passed `check_name`."""
        sha256, size_bytes = self._draft.sha256, self._draft.size_bytes
        self.keep_content(sha256, executable)
        file = UploadFile(path=name, sha256=sha256, bytes=size_bytes, executable=executable)
        upload = create(self._deployment, self._caller, Manifest(files=[file]))
        if upload.missing:
            raise UnavailableError("upload_removed", "it was removed as it came: send it again.")
        path = f"{upload.folder}/{name}"
        return UploadedFile(path=path, folder=upload.folder, sha256=sha256, bytes=size_bytes)

    def close(self) -> None:
        with suppress(OSError):
            self._draft.discard()


def check_name(name: str) -> None:
    try:
        checked_path(name)
    except ValueError as error:
        raise BadJobError("bad_path", f"{error}; got {name[:100]!r}.", "name") from None


def _store(deployment: Deployment, caller: Caller) -> UploadStore:
    return UploadStore(deployment.uploads_folder(caller.name))


def _check_size(size_bytes: int) -> None:
    if size_bytes > LIMITS.upload_bytes:
        message = f"an upload may hold at most {format_size(LIMITS.upload_bytes)}."
        raise TooLargeError("upload_too_large", f"{message} Put large files in a data root.")


def _check_total(size_bytes: int) -> None:
    if size_bytes > LIMITS.total_bytes:
        raise _full()


def _full() -> TooLargeError:
    return TooLargeError(
        "uploads_full",
        f"your uploads would take more than {format_size(LIMITS.total_bytes)}: "
        "'hepherd uploads --clear' removes those that no queued or running job names.",
    )


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EROFS):
            raise
        message = f"the service cannot store uploads ({error.strerror}): tell its operator."
        raise UnavailableError("storage_unavailable", message) from error
