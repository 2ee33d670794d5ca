"""`hepherd control` and `hepherd migrate`."""

from pathlib import Path
from typing import Annotated

import typer

from hepherd.cli.options import Keep
from hepherd.cli.part_setup import BROKER, DATABASE, PANEL, secret, start_logging

app = typer.Typer()


@app.command(rich_help_panel=PANEL)
def control(
    storage: Annotated[Path | None, typer.Option(help="The folder for jobs' outputs.")] = None,
    keep: Keep = None,
) -> None:
    """Place jobs on nodes. Needs HEPHERD_DATABASE_URL and HEPHERD_BROKER_URL."""
    from hepherd.alarm import Alarm
    from hepherd.control.worker import run_control
    from hepherd.nudges import Nudges
    from hepherd.services.database import Database

    start_logging()
    alarm = Alarm()
    alarm.stop_on_signals()
    run_control(Database(secret(DATABASE)), Nudges(secret(BROKER)), alarm)


@app.command(rich_help_panel=PANEL)
def migrate() -> None:
    """Bring the database's schema up to date. Needs HEPHERD_DATABASE_URL."""
    from hepherd.services.database import Database

    Database(secret(DATABASE)).migrate()
    print("The schema is up to date.")
