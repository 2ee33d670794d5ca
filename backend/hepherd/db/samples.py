"""An attempt's telemetry, thinned as it grows so that a long job takes no more room."""

from collections.abc import Mapping, Sequence

from sqlalchemy import delete, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from hepherd.db.tables import JobRow, SampleRow
from hepherd.domain.telemetry import Sample

MAX_SAMPLES = 512


def add(session: Session, job: JobRow, samples: Mapping[int, Sample]) -> None:
    """Keeps the first, the latest, and evenly spaced samples between. Repeats are ignored."""
    rows = [
        {"job_id": job.id, "attempt": job.attempt, "serial": serial, "content": sample.model_dump()}
        for serial, sample in samples.items()
    ]
    session.execute(insert(SampleRow).on_conflict_do_nothing(), rows)
    latest = max(samples)
    stride = 1
    while latest > stride * (MAX_SAMPLES - 1):
        stride *= 2
    if stride > 1:
        session.execute(
            delete(SampleRow)
            .where(SampleRow.job_id == job.id, SampleRow.attempt == job.attempt)
            .where(SampleRow.serial < latest, SampleRow.serial % stride != 0)
        )


def oldest(session: Session, job: JobRow, after_serial: int, limit: int) -> Sequence[SampleRow]:
    query = (
        select(SampleRow)
        .where(SampleRow.job_id == job.id, SampleRow.attempt == job.attempt)
        .where(SampleRow.serial > after_serial)
    )
    return session.scalars(query.order_by(SampleRow.serial).limit(limit)).all()
