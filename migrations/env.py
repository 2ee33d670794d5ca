"""Run by Alembic, on the connection that `hepherd.db.schema` hands over."""

from alembic import context

from hepherd.db import account_tables  # noqa: F401 (adds its tables to the metadata)
from hepherd.db.tables import Row

context.configure(connection=context.config.attributes["connection"], target_metadata=Row.metadata)
with context.begin_transaction():
    context.run_migrations()
