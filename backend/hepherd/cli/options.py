"""Options that several of the service's commands take."""

from pathlib import Path
from typing import Annotated

import typer

from hepherd.domain.errors import BadJobError
from hepherd.domain.quantities import parse_size

Port = Annotated[int, typer.Option(min=0, max=65535, help="The API's port; 0 picks a free one.")]
Cores = Annotated[
    int | None,
    typer.Option(min=1, max=1_000_000, help="Cores to offer to jobs. Default: all granted."),
]
Memory = Annotated[
    str | None,
    typer.Option(metavar="SIZE", help="Memory to offer, such as 16GiB. Default: 90% of it."),
]
DataRoots = Annotated[
    list[Path] | None,
    typer.Option(
        "--data",
        exists=True,
        file_okay=False,
        resolve_path=True,
        help="A folder that jobs may read. Repeat it for more.",
    ),
]


def offered(cores: int | None, memory: str | None) -> tuple[int, int]:
    """The cores and bytes of memory that `--cores` and `--memory` stand for."""
    from hepherd.node import machine

    try:
        size = machine.granted_memory_bytes() * 9 // 10 if memory is None else parse_size(memory)
    except ValueError as error:
        raise BadJobError("bad_option", f"{error}; got '{memory}'.", "--memory") from None
    if not 2**20 <= size <= 2**60:
        problem = f"expected a size with its unit, such as 16GiB; got '{memory}'."
        raise BadJobError("bad_option", problem, "--memory")
    return cores or machine.granted_cores(), size
