"""Jobs, nodes, attempts, reservations and samples."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0001"
down_revision = None

_MOMENT = sa.DateTime(timezone=True)

# The update locks the node's row, so concurrent bookings meet `never_overbooked` one at a time.
_KEEP_BOOKED_SUMS = """
CREATE FUNCTION keep_booked_sums() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP <> 'INSERT' THEN
        UPDATE nodes
        SET booked_cores = booked_cores - OLD.cores,
            booked_memory_bytes = booked_memory_bytes - OLD.memory_bytes
        WHERE name = OLD.node;
    END IF;
    IF TG_OP <> 'DELETE' THEN
        UPDATE nodes
        SET booked_cores = booked_cores + NEW.cores,
            booked_memory_bytes = booked_memory_bytes + NEW.memory_bytes
        WHERE name = NEW.node;
    END IF;
    RETURN NULL;
END
$$
"""


def upgrade() -> None:
    op.create_table(
        "nodes",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("cores", sa.BigInteger, nullable=False),
        sa.Column("memory_bytes", sa.BigInteger, nullable=False),
        sa.Column("booked_cores", sa.BigInteger, nullable=False, server_default="0"),
        sa.Column("booked_memory_bytes", sa.BigInteger, nullable=False, server_default="0"),
        sa.Column("metrics_url", sa.Text, nullable=False),
        sa.Column("online", sa.Boolean, nullable=False),
        sa.Column("epoch", sa.BigInteger, nullable=False),
        sa.Column("sequence", sa.BigInteger, nullable=False),
        sa.Column("last_seen_at", _MOMENT, nullable=False),
        sa.CheckConstraint(
            "booked_cores BETWEEN 0 AND cores AND booked_memory_bytes BETWEEN 0 AND memory_bytes",
            name="never_overbooked",
        ),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("serial", sa.BigInteger, sa.Identity(), nullable=False, unique=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("spec", sa.JSON, nullable=False),
        sa.Column("labels", JSONB, nullable=False),
        sa.Column("priority", sa.BigInteger, nullable=False),
        sa.Column("cores", sa.BigInteger, nullable=False),
        sa.Column("memory_bytes", sa.BigInteger, nullable=False),
        sa.Column("idempotency_key", sa.Text, unique=True),
        sa.Column("request_digest", sa.Text, nullable=False),
        sa.Column("state", sa.String(20), nullable=False),
        sa.Column("waiting_reason", sa.Text),
        sa.Column("cancel_requested", sa.Boolean, nullable=False, server_default="false"),
        sa.Column("attempt", sa.BigInteger, nullable=False, server_default="0"),
        sa.Column("node", sa.Text, sa.ForeignKey("nodes.name")),
        sa.Column("events_done", sa.BigInteger, nullable=False, server_default="0"),
        sa.Column("events_total", sa.BigInteger),
        sa.Column("refused", sa.Boolean, nullable=False, server_default="false"),
        sa.Column("error", sa.JSON),
        sa.Column("report", sa.JSON),
        sa.Column("submitted_at", _MOMENT, nullable=False),
        sa.Column("started_at", _MOMENT),
        sa.Column("finished_at", _MOMENT),
        sa.CheckConstraint(
            "state IN ('queued', 'running', 'succeeded', 'failed', 'cancelled')", name="known_state"
        ),
        sa.CheckConstraint(
            "(finished_at IS NULL) = (state IN ('queued', 'running'))", name="finished_if_terminal"
        ),
    )
    op.create_index("jobs_by_state", "jobs", ["state", "serial"])
    op.create_index(
        "jobs_unplaced",
        "jobs",
        ["serial"],
        postgresql_where=sa.text("state = 'queued' AND node IS NULL"),
    )
    op.create_table(
        "attempts",
        sa.Column(
            "job_id", sa.Text, sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("node", sa.Text, sa.ForeignKey("nodes.name"), nullable=False),
        sa.Column("placed_at", _MOMENT, nullable=False),
        sa.Column("ended_at", _MOMENT),
    )
    op.create_table(
        "reservations",
        sa.Column("job_id", sa.Text, primary_key=True),
        sa.Column("attempt", sa.BigInteger, nullable=False),
        sa.Column("node", sa.Text, sa.ForeignKey("nodes.name"), nullable=False),
        sa.Column("cores", sa.BigInteger, nullable=False),
        sa.Column("memory_bytes", sa.BigInteger, nullable=False),
        sa.ForeignKeyConstraint(["job_id", "attempt"], ["attempts.job_id", "attempts.number"]),
        sa.CheckConstraint("cores > 0 AND memory_bytes > 0", name="books_something"),
    )
    op.create_index("reservations_by_node", "reservations", ["node"])
    op.execute(_KEEP_BOOKED_SUMS)
    op.execute(
        "CREATE TRIGGER keep_booked_sums AFTER INSERT OR UPDATE OR DELETE ON reservations "
        "FOR EACH ROW EXECUTE FUNCTION keep_booked_sums()"
    )
    op.create_table(
        "samples",
        sa.Column("job_id", sa.Text, primary_key=True),
        sa.Column("attempt", sa.BigInteger, primary_key=True),
        sa.Column("serial", sa.BigInteger, primary_key=True),
        sa.Column("content", sa.JSON, nullable=False),
        sa.ForeignKeyConstraint(
            ["job_id", "attempt"], ["attempts.job_id", "attempts.number"], ondelete="CASCADE"
        ),
    )


def downgrade() -> None:
    for table in ("samples", "reservations", "attempts", "jobs", "nodes"):
        op.drop_table(table)
    op.execute("DROP FUNCTION keep_booked_sums")
