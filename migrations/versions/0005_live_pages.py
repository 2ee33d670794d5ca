"""Searching and sorting jobs, their rates and results so far, and probes."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
    run_seconds = sa.Computed(
        "coalesce(date_part('epoch', finished_at - started_at), 0)", persisted=True
    )
    op.add_column("jobs", sa.Column("run_seconds", sa.Double, run_seconds, nullable=False))
    op.add_column("jobs", sa.Column("events_per_second", sa.Double))
    op.create_index("jobs_by_name", "jobs", ["name", "serial"])
    op.create_index("jobs_by_cores", "jobs", ["cores", "serial"])
    op.create_index("jobs_by_run_time", "jobs", ["run_seconds", "serial"])
    op.create_index(
        "jobs_by_text",
        "jobs",
        ["name", "id"],
        postgresql_using="gin",
        postgresql_with={"fastupdate": "off"},
        postgresql_ops={"name": "gin_trgm_ops", "id": "gin_trgm_ops"},
    )
    op.execute("ALTER INDEX jobs_by_label SET (fastupdate = off)")
    op.add_column("tasks", sa.Column("events_per_second", sa.Double))
    op.add_column("tasks", sa.Column("preview", sa.JSON))
    op.add_column("attempts", sa.Column("first_seconds", sa.Double))
    op.add_column(
        "attempts",
        sa.Column("used_memory_bytes", sa.BigInteger, server_default="0", nullable=False),
    )
    op.create_table(
        "probes",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("owner", sa.Text, sa.ForeignKey("users.name"), nullable=False),
        sa.Column("node", sa.Text, sa.ForeignKey("nodes.name"), nullable=False),
        sa.Column("question", sa.JSON, nullable=False),
        sa.Column("answer", sa.JSON),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
    )
