"""Connects to PostgreSQL, whose clock is the service's."""

from datetime import datetime

from sqlalchemy import Engine, create_engine, func, make_url, select
from sqlalchemy.exc import ArgumentError
from sqlalchemy.orm import Session

from hepherd.domain.errors import BadJobError

# A part that freezes inside a transaction loses its locks well within a node's lease.
# A plan that is kept for any value cannot use a partial index, nor know that a state is rare.
_OPTIONS = (
    "-c timezone=UTC -c idle_in_transaction_session_timeout=10s"
    " -c plan_cache_mode=force_custom_plan"
)


def connect(url: str) -> Engine:
    try:
        address = make_url(url).set(drivername="postgresql+psycopg")
    except (ArgumentError, ValueError):
        problem = "the database URL must look like postgresql://user:password@host:port/name."
        raise BadJobError("bad_option", problem) from None
    return create_engine(
        address,
        pool_pre_ping=True,
        hide_parameters=True,
        connect_args={"connect_timeout": 5, "options": _OPTIONS},
    )


def now(session: Session) -> datetime:
    moment: datetime = session.execute(select(func.clock_timestamp())).scalar_one()
    return moment
