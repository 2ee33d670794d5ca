"""Brings the database's schema up to date, and says whether it is."""

from functools import cache

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy import Connection, func, select

from hepherd import installation
from hepherd.domain.errors import HepherdError

_MIGRATION_LOCK = 1


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(installation.MIGRATIONS).replace("%", "%%"))
    return config


def upgrade(connection: Connection) -> None:
    connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
    try:
        command.upgrade(alembic_config(connection), "head")
    except CommandError as error:
        message = f"cannot migrate the database; did a newer hepherd write it? {error}"
        raise HepherdError("unknown_schema", message) from None


def is_current(connection: Connection) -> bool:
    return MigrationContext.configure(connection).get_current_revision() == _head()


@cache
def _head() -> str | None:
    return ScriptDirectory(str(installation.MIGRATIONS)).get_current_head()
