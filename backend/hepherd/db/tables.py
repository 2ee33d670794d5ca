"""The tables. Every change here needs a revision in `migrations/`."""

from datetime import datetime
from typing import Any, ClassVar

from sqlalchemy import (
    JSON,
    BigInteger,
    CheckConstraint,
    DateTime,
    Enum,
    ForeignKey,
    ForeignKeyConstraint,
    Identity,
    Index,
    MetaData,
    Text,
    text,
)
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from hepherd.domain.states import JobState


class Row(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "%(table_name)s_pkey",
            "fk": "%(table_name)s_%(column_0_name)s_fkey",
            "uq": "%(table_name)s_%(column_0_name)s_key",
        }
    )
    type_annotation_map: ClassVar = {
        int: BigInteger,
        str: Text,
        datetime: DateTime(timezone=True),
        # Not JSONB, which reorders a job's streams and columns, and refuses NUL in a message.
        dict[str, Any]: JSON(none_as_null=True),
    }


class NodeRow(Row):
    """A trigger on `reservations` keeps the booked sums, which `never_overbooked` bounds."""

    __tablename__ = "nodes"
    __table_args__ = (
        CheckConstraint(
            "booked_cores BETWEEN 0 AND cores AND booked_memory_bytes BETWEEN 0 AND memory_bytes",
            name="never_overbooked",
        ),
    )

    name: Mapped[str] = mapped_column(primary_key=True)
    cores: Mapped[int]
    memory_bytes: Mapped[int]
    booked_cores: Mapped[int] = mapped_column(server_default="0")
    booked_memory_bytes: Mapped[int] = mapped_column(server_default="0")
    metrics_url: Mapped[str]
    online: Mapped[bool]
    epoch: Mapped[int]
    sequence: Mapped[int]
    last_seen_at: Mapped[datetime]


class JobRow(Row):
    """`attempt` numbers the latest attempt; 0 before any."""

    __tablename__ = "jobs"
    __table_args__ = (
        CheckConstraint(
            "state IN ('queued', 'running', 'succeeded', 'failed', 'cancelled')", name="known_state"
        ),
        CheckConstraint(
            "(finished_at IS NULL) = (state IN ('queued', 'running'))", name="finished_if_terminal"
        ),
        Index("jobs_by_state", "state", "serial"),
        Index(
            "jobs_unplaced", "serial", postgresql_where=text("state = 'queued' AND node IS NULL")
        ),
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    serial: Mapped[int] = mapped_column(Identity(), unique=True)
    name: Mapped[str]
    spec: Mapped[dict[str, Any]] = mapped_column(deferred=True)
    labels: Mapped[dict[str, str]] = mapped_column(JSONB)
    priority: Mapped[int]
    cores: Mapped[int]
    memory_bytes: Mapped[int]
    idempotency_key: Mapped[str | None] = mapped_column(unique=True)
    request_digest: Mapped[str]
    state: Mapped[JobState] = mapped_column(
        Enum(JobState, native_enum=False, length=20, values_callable=lambda e: list(map(str, e)))
    )
    waiting_reason: Mapped[str | None]
    cancel_requested: Mapped[bool] = mapped_column(server_default="false")
    attempt: Mapped[int] = mapped_column(server_default="0")
    node: Mapped[str | None] = mapped_column(ForeignKey("nodes.name"))
    events_done: Mapped[int] = mapped_column(server_default="0")
    events_total: Mapped[int | None]
    refused: Mapped[bool] = mapped_column(server_default="false")
    error: Mapped[dict[str, Any] | None]
    report: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)
    submitted_at: Mapped[datetime]
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]


class AttemptRow(Row):
    __tablename__ = "attempts"

    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    node: Mapped[str] = mapped_column(ForeignKey("nodes.name"))
    placed_at: Mapped[datetime]
    ended_at: Mapped[datetime | None]


class ReservationRow(Row):
    """Exists from an attempt's placement until its processes are gone; at most one a job."""

    __tablename__ = "reservations"
    __table_args__ = (
        ForeignKeyConstraint(["job_id", "attempt"], ["attempts.job_id", "attempts.number"]),
        CheckConstraint("cores > 0 AND memory_bytes > 0", name="books_something"),
        Index("reservations_by_node", "node"),
    )

    job_id: Mapped[str] = mapped_column(primary_key=True)
    attempt: Mapped[int]
    node: Mapped[str] = mapped_column(ForeignKey("nodes.name"))
    cores: Mapped[int]
    memory_bytes: Mapped[int]


class SampleRow(Row):
    __tablename__ = "samples"
    __table_args__ = (
        ForeignKeyConstraint(
            ["job_id", "attempt"], ["attempts.job_id", "attempts.number"], ondelete="CASCADE"
        ),
    )

    job_id: Mapped[str] = mapped_column(primary_key=True)
    attempt: Mapped[int] = mapped_column(primary_key=True)
    serial: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[dict[str, Any]]
