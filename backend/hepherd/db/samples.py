"""An attempt's telemetry, thinned as it grows so that a long job takes no more room."""

from collections.abc import Mapping, Sequence

from sqlalchemy import delete, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from hepherd.db.tables import AttemptRow, SampleRow
from hepherd.domain.telemetry import Sample

MAX_SAMPLES = 512


def add(session: Session, attempt: AttemptRow, samples: Mapping[int, Sample]) -> None:
    """Keeps the first, the latest, and evenly spaced samples between. Repeats are ignored."""
    key = {"job_id": attempt.job_id, "attempt": attempt.number}
    rows = [key | {"serial": n, "content": sample.model_dump()} for n, sample in samples.items()]
    session.execute(insert(SampleRow).on_conflict_do_nothing(), rows)
    latest = max(samples)
    stride = 1
    while latest > stride * (MAX_SAMPLES - 1):
        stride *= 2
    if stride > 1:
        session.execute(
            delete(SampleRow)
            .where(SampleRow.job_id == attempt.job_id, SampleRow.attempt == attempt.number)
            .where(SampleRow.serial < latest, SampleRow.serial % stride != 0)
        )


def oldest(
    session: Session, attempt: AttemptRow, after_serial: int, limit: int
) -> Sequence[SampleRow]:
    query = (
        select(SampleRow)
        .where(SampleRow.job_id == attempt.job_id, SampleRow.attempt == attempt.number)
        .where(SampleRow.serial > after_serial)
    )
    return session.scalars(query.order_by(SampleRow.serial).limit(limit)).all()
