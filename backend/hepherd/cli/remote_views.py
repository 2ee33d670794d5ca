"""Shows the service's answers in a terminal. Every cell is plain text, never markup."""

import json
import sys
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TextIO

from pydantic import BaseModel
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.text import Text

from hepherd.cli.books import books
from hepherd.cli.plots import plots
from hepherd.cli.printable import printable
from hepherd.cli.tables import print_table
from hepherd.domain.records import Job, JobDetail, JobPage, NodePage, OutputPage
from hepherd.domain.sizes import format_size
from hepherd.domain.states import JobState

_COLOURS = {JobState.RUNNING: "cyan", JobState.SUCCEEDED: "green", JobState.FAILED: "red"}


def print_json(answer: BaseModel) -> None:
    print(json.dumps(answer.model_dump(mode="json"), indent=2))


def print_jobs(page: JobPage) -> None:
    rows = [
        (job.id, job.name, _state(job), _events(job), str(job.cores), _time(job.submitted_at))
        for job in page.items
    ]
    print_table(["ID", "NAME", "STATE", "EVENTS", "CORES", "SUBMITTED"], rows, sys.stdout)
    if page.next_cursor is not None:
        print("There are older jobs: raise --limit.", file=sys.stderr)


def print_job(job: JobDetail, file: TextIO) -> None:
    facts: list[tuple[str, str | Text | None]] = [
        ("Job", f"{job.id} ({job.name})"),
        ("State", _state(job)),
        ("Waiting", job.waiting_reason),
        ("Error", _plain(job.error.message, keep="\n") if job.error else None),
        ("Events", _events(job)),
        ("Booked", f"cores: {job.cores}, memory: {format_size(job.memory_bytes)}"),
        ("Node", job.node),
        ("Attempt", str(job.attempt) if job.attempt > 1 else None),
        ("Labels", ", ".join(f"{key}={value}" for key, value in job.labels.items())),
        ("Submitted", _time(job.submitted_at)),
        ("Run time", _run_time(job)),
        *_results(job),
    ]
    print_table([], [(name, value) for name, value in facts if value], file)
    if drawn := plots(job.report):
        print(f"\n{drawn.rstrip()}", file=file)


def ending_of(job: JobDetail) -> str:
    if job.state is JobState.SUCCEEDED:
        advice = f"'hepherd get {job.id} --out DIR' fetches its files."
        return f"{plots(job.report)}Job {job.id} succeeded: {advice}"
    if job.error is not None:
        return f"Job {job.id} failed: {job.error.message}"
    return f"Job {job.id} was {job.state}."


def print_outputs(page: OutputPage, folder: Path) -> None:
    rows = [(str(folder / file.path), format_size(file.bytes)) for file in page.items]
    print_table([], rows, sys.stdout)


def print_nodes(page: NodePage) -> None:
    rows = [
        (
            node.name,
            "online" if node.online else "offline",
            f"{node.free_cores} of {node.cores}",
            f"{format_size(node.free_memory_bytes)} of {format_size(node.memory_bytes)}",
        )
        for node in page.items
    ]
    print_table(["NAME", "STATE", "FREE CORES", "FREE MEMORY"], rows, sys.stdout)


def show_progress(updates: Iterable[JobDetail]) -> JobDetail:
    """Returns the last update. A terminal gets a bar; a log gets a line for each change."""
    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=None)
        said = None
        for job in updates:
            doing = printable(job.waiting_reason or f"Running on node {job.node}.")
            if doing != said and not job.terminal and not console.is_terminal:
                print(doing, file=sys.stderr)
            said = doing
            bar.update(task, description=doing, completed=job.events_done, total=job.events_total)
    return job


def _results(job: JobDetail) -> Iterator[tuple[str, str]]:
    report = job.report or {}
    for cut in report.get("cutflow", []):
        yield "Cut", f"{cut['name']}: {cut['passed']:,} passed"
    for stream in report.get("streams", {}).values():
        for file in stream["files"]:
            yield (
                "Output",
                f"{file['path']}: {file['events']:,} events, {format_size(file['bytes'])}",
            )
    yield from books(report)
    for warning in report.get("warnings", []):
        yield "Warning", warning
    if report.get("resumable"):
        yield "Checkpoint", f"'hepherd retry {job.id}' goes on from it"


def _plain(text: str, keep: str = "") -> Text:
    return Text(printable(text, keep))


def _state(job: Job) -> Text:
    stopping = job.cancel_requested and not job.terminal
    return Text(f"{job.state}{' (stopping)' if stopping else ''}", _COLOURS.get(job.state, ""))


def _events(job: Job) -> str:
    return "" if job.events_total is None else f"{job.events_done:,} of {job.events_total:,}"


def _time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M:%S}"


def _run_time(job: Job) -> str | None:
    if job.started_at is None:
        return None
    seconds = ((job.finished_at or datetime.now(UTC)) - job.started_at).total_seconds()
    return f"{seconds:.1f} s" if seconds < 60 else str(timedelta(seconds=round(seconds)))
