"""A job file on disk, and the input files that it names."""

import glob
import os
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from hepherd.domain.errors import BadJobError, did_you_mean
from hepherd.domain.job import MAX_INPUT_FILES, JobSpec
from hepherd.domain.job_text import MAX_JOB_FILE_BYTES, parse_job_text

# Called with a path and its place in the job file before the path, or a folder's content, is used
# or named in a message. It raises `BadJobError` to refuse the path.
type PathGuard = Callable[[Path, str], None]


def _allow(_path: Path, _place: str) -> None:
    pass


def load_job(path: Path) -> JobSpec:
    """Reads a job file. Its paths come back absolute, and its name defaults to the file's."""
    try:
        with path.open("rb") as file:
            text = file.read(MAX_JOB_FILE_BYTES + 1)
    except OSError as error:
        advice = _nearest_file(path.absolute()) if isinstance(error, FileNotFoundError) else ""
        problem = f"cannot read the job file '{path}': {error.strerror}.{advice}"
        raise BadJobError("missing_file", problem) from None
    spec = anchor_paths(parse_job_text(text), path.absolute().parent)
    return spec.model_copy(update={"name": spec.name or path.stem[:200]})


def anchor_paths(spec: JobSpec, folder: Path) -> JobSpec:
    """Makes the job's relative paths start at `folder`."""
    if spec.input.files is None:
        return spec
    files = [_anchor(pattern, folder) for pattern in spec.input.files]
    return spec.model_copy(update={"input": spec.input.model_copy(update={"files": files})})


def _anchor(pattern: str, folder: Path) -> str:
    if "://" in pattern:
        return pattern
    path = os.path.expanduser(pattern)  # noqa: PTH111 - Path.expanduser raises on an unknown user
    if os.path.lexists(folder / path) or not glob.has_magic(path):
        return str(folder / path)
    return str(Path(glob.escape(str(folder))) / path)


def expand_inputs(spec: JobSpec, guard: PathGuard = _allow) -> list[str]:
    """The job's input files in order, each glob sorted. Its paths must be absolute."""
    files: list[str] = []
    for index, pattern in enumerate(spec.input.files or []):
        place = f"input.files[{index}]"
        files += _expand(pattern, place, guard, room=MAX_INPUT_FILES - len(files))
    return files


def _expand(pattern: str, place: str, guard: PathGuard, room: int) -> list[str]:
    if "://" in pattern:
        raise BadJobError("bad_path", f"'{pattern}' is a URL; inputs are local files.", place)
    path = Path(pattern)
    if not path.is_absolute():
        raise BadJobError("bad_path", f"'{pattern}' must be an absolute path.", place)
    if os.path.lexists(pattern) or not glob.has_magic(pattern):
        matches = [pattern]
    else:
        guard(next(p for p in path.parents if not glob.has_magic(str(p))), place)
        matches = sorted(islice(glob.iglob(pattern, recursive=True), room + 1))  # noqa: PTH207
        if not matches:
            advice = _nearest_file(path, guard)
            raise BadJobError("no_match", f"no file matches '{pattern}'.{advice}", place)
    if len(matches) > room:
        raise BadJobError("too_large", "a job may read at most a million files.", place)
    for match in matches:
        check_file(Path(match), place, guard)
    return matches


def check_file(path: Path, place: str = "", guard: PathGuard = _allow) -> None:
    """Refuses an absolute path that is not a file's."""
    guard(path, place)
    try:
        if path.is_dir():
            raise BadJobError("bad_path", f"'{path}' is a folder: write '{path}/*.root'.", place)
        if not path.is_file():
            advice = _nearest_file(path, guard)
            raise BadJobError("missing_file", f"there is no file '{path}'.{advice}", place)
    except OSError as error:
        raise BadJobError("bad_path", f"cannot reach '{path}': {error.strerror}.", place) from None


def _nearest_file(path: Path, guard: PathGuard = _allow) -> str:
    """Offers the nearest name for the first part of `path` that does not exist."""
    while not os.path.lexists(path.parent):
        path = path.parent
    try:
        guard(path.parent, "")
        with os.scandir(path.parent) as entries:
            return did_you_mean(path.name, [entry.name for entry in islice(entries, 10_000)])
    except (OSError, BadJobError):
        return ""
