"""Completes job ids and node names in a shell. A service that does not answer completes nothing."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from hepherd.domain.errors import HepherdError

if TYPE_CHECKING:
    from hepherd.client.connection import Connection

app = typer.Typer()

_TIMEOUT_SECONDS = 2


@app.command()
def completion(shell: Annotated[Literal["bash", "zsh", "fish"], typer.Argument()]) -> None:
    """Print a shell's completion script, as in: eval "$(hepherd completion bash)"."""
    from typer.completion import get_completion_script  # type: ignore[attr-defined]

    print(get_completion_script(prog_name="hepherd", complete_var="_HEPHERD_COMPLETE", shell=shell))


def job_ids(incomplete: str) -> list[tuple[str, str]]:
    from hepherd.domain.records import JobPage

    with suppress(HepherdError):
        query = {"limit": 1000 if incomplete else 50}
        page = _connect().call(JobPage, "GET", "/jobs", params=query, timeout=_TIMEOUT_SECONDS)
        return [(_inert(job.id), _inert(f"{job.name} {job.state}")) for job in page.items]
    return []


def node_names() -> list[str]:
    from hepherd.domain.records import NodePage

    with suppress(HepherdError):
        page = _connect().call(NodePage, "GET", "/nodes", timeout=_TIMEOUT_SECONDS)
        return [_inert(node.name) for node in page.items]
    return []


def _connect() -> "Connection":
    from hepherd.client.settings import default_connection

    return default_connection()


def _inert(text: str) -> str:
    """zsh evaluates what it is offered, and a job's name may be another user's text."""
    return re.sub(r"[^\w .-]", "_", text)
