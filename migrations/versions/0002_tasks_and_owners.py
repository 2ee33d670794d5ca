"""Users who own jobs, and the tasks of a job. Each stored job becomes one task of `admin`'s."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0002"
down_revision = "0001"

_MOMENT = sa.DateTime(timezone=True)

_FILL_TASKS = """
INSERT INTO tasks (job_id, number, kind, state, cores, memory_bytes, movable, queued_at, attempt,
    events_done, events_total, waiting_reason)
SELECT id, 0, 'run',
    CASE WHEN state <> 'queued' THEN state WHEN node IS NULL THEN 'waiting' ELSE 'placed' END,
    cores, memory_bytes, true, submitted_at, NULLIF(attempt, 0),
    events_done, events_total, waiting_reason
FROM jobs ORDER BY serial
"""
_FILL_ATTEMPTS = """
UPDATE attempts SET cores = jobs.cores, memory_bytes = jobs.memory_bytes,
    charged = ended_at IS NOT NULL,
    started_at = CASE WHEN number = jobs.attempt THEN jobs.started_at END,
    error = CASE WHEN number = jobs.attempt THEN jobs.error END
FROM jobs WHERE jobs.id = attempts.job_id
"""


def upgrade() -> None:
    _add_users()
    _extend_nodes()
    _add_tasks()
    _extend_jobs()
    _extend_attempts()


def _add_users() -> None:
    op.create_table(
        "users",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("role", sa.String(20), nullable=False),
        sa.Column("disabled", sa.Boolean, nullable=False, server_default="false"),
        sa.Column("created_at", _MOMENT, nullable=False, server_default=sa.text("now()")),
        sa.Column("share", sa.Double, nullable=False, server_default="1"),
        sa.Column("max_cores", sa.BigInteger),
        sa.Column("max_memory_bytes", sa.BigInteger),
        sa.Column("max_priority", sa.BigInteger, nullable=False, server_default="0"),
        sa.Column("usage_core_seconds", sa.Double, nullable=False, server_default="0"),
        sa.Column("usage_at", _MOMENT, nullable=False, server_default=sa.text("now()")),
        sa.CheckConstraint("role IN ('viewer', 'user', 'admin')", name="known_role"),
        sa.CheckConstraint("share > 0", name="has_a_share"),
    )
    op.execute("INSERT INTO users (name, role, max_priority) VALUES ('admin', 'admin', 1000)")


def _extend_nodes() -> None:
    _add(
        "nodes",
        sa.Column("lease_seconds", sa.Double, nullable=False, server_default="30"),
        sa.Column("labels", JSONB, nullable=False, server_default="{}"),
        sa.Column("cordoned", sa.Boolean, nullable=False, server_default="false"),
    )


def _add_tasks() -> None:
    op.create_table(
        "tasks",
        sa.Column("id", sa.BigInteger, sa.Identity(), primary_key=True),
        sa.Column("job_id", sa.Text, sa.ForeignKey("jobs.id", ondelete="CASCADE"), nullable=False),
        sa.Column("number", sa.BigInteger, nullable=False),
        sa.Column("kind", sa.String(20), nullable=False),
        sa.Column("state", sa.String(20), nullable=False),
        sa.Column("cores", sa.BigInteger, nullable=False),
        sa.Column("memory_bytes", sa.BigInteger, nullable=False),
        sa.Column("scouts", sa.Boolean, nullable=False, server_default="false"),
        sa.Column("movable", sa.Boolean, nullable=False),
        sa.Column("queued_at", _MOMENT, nullable=False),
        sa.Column("attempt", sa.BigInteger),
        sa.Column("setbacks", JSONB, nullable=False, server_default="{}"),
        sa.Column("events_done", sa.BigInteger, nullable=False, server_default="0"),
        sa.Column("events_total", sa.BigInteger),
        sa.Column("waiting_reason", sa.Text),
        sa.Column("estimated_start_at", _MOMENT),
        sa.Column("held_node", sa.Text),
        sa.Column("held_since", _MOMENT),
        sa.UniqueConstraint("job_id", "number", name="tasks_job_id_key"),
        sa.CheckConstraint(
            "state IN ('blocked', 'waiting', 'placed', 'running', 'succeeded', 'failed', "
            "'cancelled')",
            name="known_task_state",
        ),
    )
    _index("tasks_waiting", "tasks", "id", "state = 'waiting'")
    op.execute(_FILL_TASKS)


def _extend_jobs() -> None:
    op.drop_index("jobs_unplaced")
    op.drop_constraint("jobs_idempotency_key_key", "jobs")
    op.drop_column("jobs", "waiting_reason")
    _add(
        "jobs",
        sa.Column("owner", sa.Text, nullable=False, server_default="admin"),
        sa.Column("time_limit_seconds", sa.Double),
        sa.Column("node_labels", JSONB, nullable=False, server_default="{}"),
        sa.Column("input_job", sa.Text),
        sa.Column("awaits_input", sa.Boolean, nullable=False, server_default="false"),
        sa.Column("output_attempt", sa.BigInteger),
        sa.Column("purged_at", _MOMENT),
    )
    op.alter_column("jobs", "owner", server_default=None)
    op.execute("UPDATE jobs SET output_attempt = attempt WHERE state = 'succeeded'")
    op.create_foreign_key("jobs_owner_fkey", "jobs", "users", ["owner"], ["name"])
    op.create_foreign_key("jobs_input_job_fkey", "jobs", "jobs", ["input_job"], ["id"])
    op.create_unique_constraint("jobs_owner_key", "jobs", ["owner", "idempotency_key"])
    op.create_index("jobs_by_owner", "jobs", ["owner", "serial"])
    op.create_index("jobs_by_owner_and_state", "jobs", ["owner", "state", "serial"])
    op.create_index("jobs_by_label", "jobs", ["labels"], postgresql_using="gin")
    _index("jobs_with_input", "jobs", "input_job", "input_job IS NOT NULL AND finished_at IS NULL")
    _index("jobs_unpurged", "jobs", "finished_at", "purged_at IS NULL")


def _extend_attempts() -> None:
    filled = ("task", "cores", "memory_bytes")
    _add(
        "attempts",
        *(sa.Column(name, sa.BigInteger, nullable=False, server_default="0") for name in filled),
        sa.Column("cpus", JSONB, nullable=False, server_default="[]"),
        sa.Column("peak_memory_bytes", sa.BigInteger, nullable=False, server_default="0"),
        sa.Column("first_events", sa.BigInteger),
        sa.Column("recall", sa.JSON),
        sa.Column("error", sa.JSON),
        sa.Column("charged", sa.Boolean, nullable=False, server_default="false"),
        sa.Column("started_at", _MOMENT),
    )
    op.execute(_FILL_ATTEMPTS)
    for name in filled:
        op.alter_column("attempts", name, server_default=None)
    op.create_foreign_key(
        "attempts_task_fkey",
        "attempts",
        "tasks",
        ["job_id", "task"],
        ["job_id", "number"],
        ondelete="CASCADE",
    )
    _index("attempts_uncharged", "attempts", "ended_at", "NOT charged")
    op.create_index("attempts_by_end", "attempts", ["ended_at"])

    _add("reservations", sa.Column("task", sa.BigInteger, nullable=False, server_default="0"))
    op.alter_column("reservations", "task", server_default=None)
    op.drop_constraint("reservations_pkey", "reservations")
    op.create_primary_key("reservations_pkey", "reservations", ["job_id", "task"])


def _add(table: str, *columns: sa.Column[Any]) -> None:
    for column in columns:
        op.add_column(table, column)


def _index(name: str, table: str, column: str, where: str) -> None:
    op.create_index(name, table, [column], postgresql_where=sa.text(where))


def downgrade() -> None:
    raise NotImplementedError("jobs of several tasks fit no earlier schema: restore a backup")
