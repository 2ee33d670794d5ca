"""A job's files. The job's own code wrote that folder, so no link in it is ever followed."""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from hepherd.beneath import open_beneath
from hepherd.domain.records import OutputFile
from hepherd.domain.refusals import NotFoundError
from hepherd.services import jobs
from hepherd.services.deployment import Deployment

_MAX_FOLDER_DEPTH = 16


def list_outputs(deployment: Deployment, job_id: str) -> list[OutputFile]:
    try:
        folder = open_beneath(deployment.storage, _folder_parts(deployment, job_id))
    except OSError:  # the job has not started, or wrote nothing
        return []
    try:
        return sorted(_files(folder), key=lambda file: file.path)
    finally:
        os.close(folder)


def open_output(deployment: Deployment, job_id: str, path: str) -> int:
    """The descriptor of a regular file, which the caller closes."""
    folder = _folder_parts(deployment, job_id)
    parts = path.split("/")
    if all(map(_is_shown, parts)):
        with suppress(OSError):
            descriptor = open_beneath(deployment.storage, [*folder, *parts])
            if stat.S_ISREG(os.fstat(descriptor).st_mode):
                return descriptor
            os.close(descriptor)
    raise NotFoundError("unknown_output", f"job {job_id} has no file {path[:200]!r}.")


def _folder_parts(deployment: Deployment, job_id: str) -> Sequence[str]:
    """Of the latest attempt that has a folder: a retry that never began hides nothing."""
    with deployment.database.transaction() as session:
        job = jobs.require(session, job_id)
        latest = deployment.attempt_folder(job.id, job.attempt)
        folders = [latest, *deployment.earlier_folders(job.id, job.attempt)]
    return next(filter(os.path.lexists, folders), latest).relative_to(deployment.storage).parts


def _is_shown(name: str) -> bool:
    return bool(name) and not name.startswith(".") and name.isprintable()


def _files(root: int) -> Iterator[OutputFile]:
    for path, folders, names, folder in os.fwalk(dir_fd=root):
        deeper = len(Path(path).parts) < _MAX_FOLDER_DEPTH
        folders[:] = [name for name in folders if deeper and _is_shown(name)]
        for name in filter(_is_shown, names):
            with suppress(FileNotFoundError):  # a running job renamed it
                status = os.stat(name, dir_fd=folder, follow_symlinks=False)
                if stat.S_ISREG(status.st_mode):
                    yield OutputFile(path=str(Path(path, name)), bytes=status.st_size)
