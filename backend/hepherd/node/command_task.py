"""The attempts of a `command` job: any program, in the job's folder."""

import json
import os
import secrets
import signal
import stat
from contextlib import suppress
from pathlib import Path
from typing import Literal

from hepherd.domain.errors import BadJobError
from hepherd.domain.job import CommandSpec
from hepherd.domain.telemetry import Failure, Finished
from hepherd.node import folder_copy
from hepherd.node.command_books import CommandBooks
from hepherd.node.launcher import Exit, Program, UnrunnableError
from hepherd.node.log_pipe import log_pipe
from hepherd.node.supervision import Supervision

_LOGS, _REPORT = "logs", "report.json"
_MEASURE_EVERY_SECONDS = 0.9  # with the time to the next look, about a second


def run_command(supervision: Supervision, spec: CommandSpec) -> Finished:
    folder = Path(supervision.assignment.folder)
    links = _prepare(folder, spec)
    books = CommandBooks(spec)
    ending, error = None, None
    try:
        ending = _run(supervision, spec, books)
    except UnrunnableError as fault:
        advice = (
            " Check its name, its first line and the job's software, and that it is executable."
        )
        error = Failure(code=fault.code, message=fault.message + advice)
    # A program that is told to stop may well exit with 0, and its work undone.
    cause = supervision.stop_cause
    error = cause or error or _failure_of(spec, ending)
    status: Literal["interrupted", "failed", "succeeded"]
    status = "interrupted" if cause else "failed" if error else "succeeded"

    folder.chmod(folder.stat().st_mode | stat.S_IRWXU)
    for link in filter(Path.is_symlink, links):
        link.unlink()
    report = books.report(status, error, ending, _make_room_for_report(folder))
    with (folder / _REPORT).open("x", encoding="utf-8") as file:
        json.dump(report, file, indent=2)
    if error is None:
        folder_copy.make_durable(folder)
    return Finished(status=status, error=error, result=report)


def _prepare(folder: Path, spec: CommandSpec) -> list[Path]:
    """Returns the links to the job's `files`."""
    links = [folder / Path(file).name for file in spec.files]
    for index, link in enumerate(links):
        if link.parent != folder or link.name in (_LOGS, ".."):
            problem = f"'{spec.files[index]}' cannot go by its name in the job's folder: rename it."
            raise BadJobError("bad_path", problem, f"files[{index}]")
    (folder / _LOGS).mkdir(parents=True)
    for link, file in zip(links, spec.files, strict=True):
        link.symlink_to(file)
    return links


def _run(supervision: Supervision, spec: CommandSpec, books: CommandBooks) -> Exit:
    folder = Path(supervision.assignment.folder)
    variables = {"PWD": str(folder), "OMP_NUM_THREADS": str(supervision.assignment.cores)}
    with (
        log_pipe(folder / _LOGS / "stdout.log") as log,
        log_pipe(folder / _LOGS / "stderr.log") as error_log,
    ):
        return supervision.run(
            Program(
                spec.command,
                log,
                error_log,
                folder,
                variables=variables | spec.env,
                stops_group=True,
            ),
            [folder],
            _MEASURE_EVERY_SECONDS,
            lambda usage: supervision.progress.add(books.sample(usage)),
        )


def _failure_of(spec: CommandSpec, ending: Exit | None) -> Failure | None:
    if ending is None or ending.code == 0:
        return None
    how = f"exited with code {ending.code}"
    if ending.code < 0:
        how = f"was ended by signal {-ending.code} ({signal.strsignal(-ending.code)})"
    message = f"'{Path(spec.command[0]).name}' {how}: see its logs."
    return Failure(code="command_failed", message=message)


def _make_room_for_report(folder: Path) -> list[str]:
    """Returns the warnings for the report."""
    name = "report.program.json"
    if os.path.lexists(folder / name):
        name = f"report.program-{secrets.token_hex(4)}.json"
    with suppress(FileNotFoundError):
        (folder / _REPORT).rename(folder / name)
        return [f"the program's own {_REPORT} is kept as {name}."]
    return []
