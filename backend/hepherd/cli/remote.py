"""The commands that talk to a running service."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hepherd.cli.printable import printable
from hepherd.domain.errors import BadJobError, HepherdError
from hepherd.domain.states import JobState

if TYPE_CHECKING:
    from hepherd.client.service import ServiceClient
    from hepherd.domain.records import JobDetail

app = typer.Typer()

_PANEL = "Use a service (set HEPHERD_URL and HEPHERD_TOKEN)"
_Id = Annotated[str, typer.Argument(metavar="ID", help="As 'submit' or 'jobs' printed it.")]
_Json = Annotated[bool, typer.Option("--json", help="Print the API's answer as JSON.")]
_Wait = Annotated[bool, typer.Option("--wait", help="Follow the job until it ends.")]
_Labels = Annotated[
    list[str] | None, typer.Option("--label", metavar="KEY=VALUE", help="Repeat it for more.")
]


@app.command(rich_help_panel=_PANEL)
def submit(
    job_file: Annotated[Path, typer.Argument(metavar="JOB", help="The job file.")],
    wait: _Wait = False,
    labels: _Labels = None,
    priority: Annotated[int, typer.Option(help="Higher starts first.")] = 0,
    as_json: _Json = False,
) -> None:
    """Queue a job, and print its id."""
    from hepherd.jobfile import load_job

    spec = load_job(job_file)
    client = _connect()
    job = client.submit(spec, _parse_labels(labels), priority)
    if not as_json:
        print(job.id, flush=True)
    _show_queued(client, job, wait, as_json)


@app.command(rich_help_panel=_PANEL)
def jobs(
    states: Annotated[list[JobState] | None, typer.Option("--state", help="Only these.")] = None,
    labels: _Labels = None,
    limit: Annotated[int, typer.Option(min=1, max=1000, help="At most this many.")] = 50,
    as_json: _Json = False,
) -> None:
    """List jobs, newest first."""
    from hepherd.cli import remote_views

    pairs = [f"{key}={value}" for key, value in _parse_labels(labels).items()]
    page = _connect().jobs(states or [], pairs, limit)
    (remote_views.print_json if as_json else remote_views.print_jobs)(page)


@app.command(rich_help_panel=_PANEL)
def status(job_id: _Id, as_json: _Json = False) -> None:
    """Show one job."""
    from hepherd.cli import remote_views

    job = _connect().job(job_id)
    if as_json:
        remote_views.print_json(job)
    else:
        remote_views.print_job(job, sys.stdout)


@app.command(rich_help_panel=_PANEL)
def get(
    job_id: _Id,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Made if it does not exist.")],
    force: Annotated[bool, typer.Option("--force", help="Replace files that exist.")] = False,
    as_json: _Json = False,
) -> None:
    """Download the files of a job that has ended."""
    from hepherd.cli import remote_views

    client = _connect()
    job = client.job(job_id)
    if not job.terminal:
        raise BadJobError("not_ended", f"job {job.id} is still {job.state}: wait until it ends.")
    page = client.outputs(job.id)
    taken = [out / file.path for file in page.items if os.path.lexists(out / file.path)]
    if taken and not force:
        raise BadJobError("exists", f"'{taken[0]}' exists: choose another --out, or add --force.")
    try:
        for file in page.items:
            client.download(job.id, file.path, out)
    except OSError as error:
        raise BadJobError("bad_path", f"cannot write to '{out}': {error.strerror}.") from None
    if as_json:
        remote_views.print_json(page)
    else:
        remote_views.print_outputs(page, out)
    _require_success(job)


@app.command(rich_help_panel=_PANEL)
def cancel(job_id: _Id, as_json: _Json = False) -> None:
    """Stop a job, or take it out of the queue."""
    from hepherd.cli import remote_views

    job = _connect().cancel(job_id)
    if as_json:
        remote_views.print_json(job)
    else:
        print(f"Job {job.id} is {'cancelled' if job.terminal else 'stopping'}.")


@app.command(rich_help_panel=_PANEL)
def retry(job_id: _Id, wait: _Wait = False, as_json: _Json = False) -> None:
    """Queue a failed or cancelled job again, to go on from its checkpoint."""
    client = _connect()
    _show_queued(client, client.retry(job_id), wait, as_json)


@app.command(rich_help_panel=_PANEL)
def nodes(as_json: _Json = False) -> None:
    """List the nodes, and what is free on each."""
    from hepherd.cli import remote_views

    (remote_views.print_json if as_json else remote_views.print_nodes)(_connect().nodes())


def _connect() -> "ServiceClient":
    from hepherd.client.service import ServiceClient
    from hepherd.client.settings import default_connection

    return ServiceClient(default_connection())


def _show_queued(client: "ServiceClient", job: "JobDetail", wait: bool, as_json: bool) -> None:
    from hepherd.cli import remote_views

    if wait:
        try:
            job = remote_views.show_progress(client.follow(job.id))
        except KeyboardInterrupt:
            print(f"The job goes on; 'hepherd cancel {job.id}' stops it.", file=sys.stderr)
            raise
    if as_json:
        remote_views.print_json(job)
    elif job.state is JobState.SUCCEEDED:
        remote_views.print_job(job, sys.stderr)
    elif not wait:
        print(printable(f"Queued. {job.waiting_reason}"), file=sys.stderr)
    if wait:
        _require_success(job)


def _parse_labels(pairs: list[str] | None) -> dict[str, str]:
    for pair in pairs or []:
        if "=" not in pair or not pair.isprintable():
            raise BadJobError("bad_option", f"expected KEY=VALUE; got {pair!r}.", "--label")
    return dict(pair.split("=", 1) for pair in pairs or [])


def _require_success(job: "JobDetail") -> None:
    if job.error is not None and job.refused:
        raise BadJobError(job.error.code, job.error.message)
    resumable = (job.report or {}).get("resumable")
    advice = f"\n'hepherd retry {job.id}' goes on from its checkpoint." if resumable else ""
    if job.error is not None:
        raise HepherdError(job.error.code, f"job {job.id} failed: {job.error.message}{advice}")
    if job.state is not JobState.SUCCEEDED:
        raise HepherdError(job.state, f"job {job.id} was {job.state}.{advice}")
