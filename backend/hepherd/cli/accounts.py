"""The commands for logging in, and for accounts and tokens."""

import typer

app = typer.Typer()
