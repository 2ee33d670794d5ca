"""Puts the commands together. Modules of commands import lazily, so that each starts quickly."""

import sys

import typer

from hepherd.domain.errors import BadJobError, HepherdError

app = typer.Typer(
    help="Multicore particle-physics event jobs.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def main() -> None:
    try:
        app(prog_name="hepherd")
    except HepherdError as error:
        print(f"error: {error.message}", file=sys.stderr)
        sys.exit(2 if isinstance(error, BadJobError) else 1)
