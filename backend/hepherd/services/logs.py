"""A job's logs. The job's own code wrote their folder, so no link in it is ever followed."""

import os
import re
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

from hepherd.beneath import open_beneath
from hepherd.db import attempts, tasks
from hepherd.domain.callers import Caller
from hepherd.domain.logs import AttemptLogs, LogFile, LogMatch, LogMatches, LogPage
from hepherd.domain.refusals import NotFoundError
from hepherd.domain.states import TaskKind
from hepherd.services import jobs, retention
from hepherd.services.deployment import Deployment

# While the runtime starts it lies beside the attempt's folder, and is moved into it later.
_LAUNCH = "launch.log"
_MAX_FILES = 2000
_TIME_BYTES = len("2024-01-01T00:00:00.000Z")  # which starts each line of supervisor.log
_COMPARED_BYTES = 2**16
_MAX_MATCHES, _MAX_SEARCHED_BYTES = 500, 2**26
_SHOWN_CHARACTERS = 1000


def list_logs(
    deployment: Deployment, caller: Caller, job_id: str, cursor: int, limit: int
) -> LogPage:
    """The database is asked before the disk, so an attempt that has `ended` has its last sizes."""
    with deployment.database.transaction() as session:
        job = jobs.require(session, caller, job_id)
        retention.require_files(job)
        rows = attempts.of_job(session, job.id, cursor, limit + 1)
        all_tasks = tasks.of_job(session, job.id)
        resumable = {task.number: task for task in all_tasks if task.movable}
        joins = {task.number for task in all_tasks if task.kind is TaskKind.JOIN}
        items, earlier = [], {}
        for row in rows[:limit]:
            ended = row.ended_at is not None
            items.append(AttemptLogs(attempt=row.number, task=row.task, ended=ended, files=[]))
            if row.task in resumable and row.number > 1:
                numbers = attempts.numbers_of(session, resumable[row.task])
                earlier[row.number] = [number for number in numbers if number < row.number]
    for item in items:
        folders = (deployment.attempt_folder(job_id, n) for n in earlier.get(item.attempt, []))
        copied = next(filter(os.path.lexists, folders), None)
        item.files = _files(deployment.attempt_folder(job_id, item.attempt), copied)
        if item.task in joins:  # it gathers copies of the parts' logs
            item.files = [file for file in item.files if not file.name.startswith("part-")]
    return LogPage(items=items, next_cursor=str(items[-1].attempt) if len(rows) > limit else None)


def read_log(
    deployment: Deployment,
    caller: Caller,
    job_id: str,
    attempt: int,
    name: str,
    offset_bytes: int,
    limit_bytes: int,
) -> bytes:
    folder = _attempt_folder(deployment, caller, job_id, attempt)
    if _is_log(name) and (piece := _read(folder, name, offset_bytes, limit_bytes)) is not None:
        return piece
    message = f"attempt {attempt} of job {job_id} has no log {name[:200]!r}."
    raise NotFoundError("unknown_log", message)


def search_logs(
    deployment: Deployment, caller: Caller, job_id: str, attempt: int, name: str | None, text: str
) -> LogMatches:
    """In the log of that `name`, or in all of the attempt's. Case does not matter."""
    folder = _attempt_folder(deployment, caller, job_id, attempt)
    pattern = re.compile(re.escape(text), re.IGNORECASE)
    items: list[LogMatch] = []
    room_bytes = _MAX_SEARCHED_BYTES
    for file in _files(folder, None):
        if name in (None, file.name):
            content = _read(folder, file.name, 0, min(file.bytes, room_bytes)) or b""
            matches = _matches(file.name, content.decode(errors="replace"), pattern)
            items += islice(matches, _MAX_MATCHES + 1 - len(items))
            room_bytes -= file.bytes
            if room_bytes < 0 or len(items) > _MAX_MATCHES:
                return LogMatches(items=items[:_MAX_MATCHES], complete=False)
    return LogMatches(items=items, complete=True)


def _matches(name: str, content: str, pattern: re.Pattern[str]) -> Iterator[LogMatch]:
    line, end = 1, 0
    while match := pattern.search(content, end):
        line += content.count("\n", end, match.start())
        start = max(content.rfind("\n", 0, match.start()) + 1, match.start() - 300)
        if (end := content.find("\n", match.end())) < 0:
            end = len(content)
        yield LogMatch(
            name=name, line=line, text=content[start : min(end, start + _SHOWN_CHARACTERS)]
        )


def _attempt_folder(deployment: Deployment, caller: Caller, job_id: str, attempt: int) -> Path:
    with deployment.database.transaction() as session:
        job = jobs.require(session, caller, job_id)
        retention.require_files(job)
        return deployment.attempt_folder(job.id, jobs.require_attempt(session, job, attempt).number)


def _read(folder: Path, name: str, offset_bytes: int, limit_bytes: int) -> bytes | None:
    for parts in _places(folder, name):
        with suppress(OSError), _opened(folder, parts) as log:
            return os.pread(log, limit_bytes, offset_bytes)
    return None


def _is_log(name: str) -> bool:
    return name.endswith(".log") and name.isprintable() and "/" not in name and name[0] != "."


def _places(folder: Path, name: str) -> list[Sequence[str]]:
    """Below the job's folder, in an order that misses no file as it moves."""
    inside = (folder.name, "logs", name)
    return [(f"{folder.name}.log",), inside] if name == _LAUNCH else [inside]


@contextmanager
def _opened(folder: Path, parts: Sequence[str], kind: int = stat.S_IFREG) -> Iterator[int]:
    descriptor = open_beneath(folder.parent.parent, [folder.parent.name, *parts])
    try:
        if stat.S_IFMT(os.fstat(descriptor).st_mode) != kind:
            raise FileNotFoundError(parts[-1])
        yield descriptor
    finally:
        os.close(descriptor)


def _files(folder: Path, copied: Path | None) -> list[LogFile]:
    """`copied` is the earlier attempt's folder that this one began as."""
    names: set[str] = set()
    with (
        suppress(OSError),
        _opened(folder, (folder.name, "logs"), stat.S_IFDIR) as logs,
        os.scandir(logs) as entries,
    ):
        names.update(filter(_is_log, (entry.name for entry in islice(entries, _MAX_FILES))))
    kept = copied if copied and _beginning(folder) == _beginning(copied) != b"" else None
    files = [
        _file(folder, _LAUNCH, copied),
        *(_file(folder, n, kept) for n in sorted(names - {_LAUNCH})),
    ]
    return [file for file in files if file is not None]


def _beginning(folder: Path) -> bytes:
    """When the logs were begun. A run that finds no checkpoint to go on from begins them anew."""
    with suppress(OSError), _opened(folder, (folder.name, "logs", "supervisor.log")) as log:
        return os.pread(log, _TIME_BYTES, 0)
    return b""


def _file(folder: Path, name: str, copied: Path | None) -> LogFile | None:
    for parts in _places(folder, name):
        with suppress(OSError), _opened(folder, parts) as log:
            size_bytes, start_bytes = os.fstat(log).st_size, 0
            if copied is not None and parts[0] == folder.name:
                with suppress(OSError), _opened(copied, (copied.name, "logs", name)) as original:
                    start_bytes = _copied_bytes(original, log, size_bytes)
            if name == _LAUNCH and start_bytes < size_bytes:  # it is replaced, never added to
                start_bytes = 0
            return LogFile(name=name, bytes=size_bytes, start_bytes=start_bytes)
    return None


def _copied_bytes(original: int, log: int, size_bytes: int) -> int:
    """How much of `log` is a copy. `original` may have grown since, on a node that was cut off."""

    def agree_before(end: int) -> bool:
        start = max(end - _COMPARED_BYTES, 0)
        return os.pread(original, end - start, start) == os.pread(log, end - start, start)

    low, high = 0, min(os.fstat(original).st_size, size_bytes)
    if agree_before(high):
        return high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if agree_before(middle) else (low, middle)
    start = max(low - _COMPARED_BYTES, 0)
    return start + os.pread(log, low - start, start).rfind(b"\n") + 1
