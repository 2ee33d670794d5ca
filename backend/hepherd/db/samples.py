"""An attempt's telemetry, thinned as it grows so that a long job takes no more room.

Version 2 of a row's content has a list for each of the workers' keys, which is a third of the size
of version 1: a `Sample` as it is, with no `version`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic_core import from_json
from sqlalchemy import Text, cast, delete, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from hepherd.db.tables import AttemptRow, SampleRow
from hepherd.domain.telemetry import Sample, WorkerSample

MAX_SAMPLES = 512


def add(session: Session, attempt: AttemptRow, samples: Mapping[int, Sample]) -> None:
    """Keeps the first, the latest, and evenly spaced samples between. Repeats are ignored."""
    key = {"job_id": attempt.job_id, "attempt": attempt.number}
    rows = [
        key | {"serial": n, "content": _packed(sample.model_dump())}
        for n, sample in samples.items()
    ]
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


def sample_of(row: SampleRow) -> Sample:
    content = _packed(row.content)
    columns = content["workers"]
    workers = [
        dict(zip(columns, each, strict=True)) for each in zip(*columns.values(), strict=True)
    ]
    return Sample.model_validate(content | {"workers": workers})


def spaced(session: Session, attempt: AttemptRow, most_values: int) -> list[dict[str, Any]]:
    """As version 2, evenly spaced: so few that samples * workers is within `most_values`."""
    mine = (SampleRow.job_id == attempt.job_id, SampleRow.attempt == attempt.number)
    serials = session.scalars(
        select(SampleRow.serial).where(*mine).order_by(SampleRow.serial)
    ).all()
    if not serials:
        return []
    texts = select(cast(SampleRow.content, Text)).where(*mine).order_by(SampleRow.serial)

    def read(chosen: Sequence[int]) -> list[dict[str, Any]]:
        found = session.scalars(texts.where(SampleRow.serial.in_(chosen)))
        return [_packed(from_json(text)) for text in found]

    workers = max((len(first["workers"]["worker"]) for first in read(serials[:1])), default=0)
    stride = -(-len(serials) * max(workers, 1) // most_values)
    return read([*serials[:-1:stride], serials[-1]])


def _packed(content: dict[str, Any]) -> dict[str, Any]:
    if "version" in content:
        return content
    columns = {key: [each[key] for each in content["workers"]] for key in WorkerSample.model_fields}
    return content | {"version": 2, "workers": columns}


def oldest(
    session: Session, attempt: AttemptRow, after_serial: int, limit: int
) -> Sequence[SampleRow]:
    query = (
        select(SampleRow)
        .where(SampleRow.job_id == attempt.job_id, SampleRow.attempt == attempt.number)
        .where(SampleRow.serial > after_serial)
    )
    return session.scalars(query.order_by(SampleRow.serial).limit(limit)).all()
