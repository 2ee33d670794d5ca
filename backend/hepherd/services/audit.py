"""The record of who did what."""

from dataclasses import asdict, dataclass

from hepherd.db import audit
from hepherd.db.account_tables import AuditRow
from hepherd.domain.accounts import AuditEntry, AuditPage
from hepherd.services.database import Database

_MAX_TEXT_LENGTH = 1000


@dataclass
class Deed:
    """Filled in as a request goes on. It must never be given a secret."""

    address: str
    action: str = ""
    target: str = ""
    actor: str | None = None
    token_id: str | None = None
    detail: str = ""
    status: int = 500
    code: str | None = None


def record(database: Database, deed: Deed) -> None:
    fields = {k: _storable(v) if isinstance(v, str) else v for k, v in asdict(deed).items()}
    with database.transaction() as session:
        session.add(AuditRow(**fields))


def search(
    database: Database, user: str | None, action: str | None, before: int | None, limit: int
) -> AuditPage:
    with database.transaction() as session:
        rows = audit.newest(session, user, action, before, limit + 1)
        return AuditPage(
            items=[_entry_of(row) for row in rows[:limit]],
            next_cursor=str(rows[limit - 1].serial) if len(rows) > limit else None,
        )


def _entry_of(row: AuditRow) -> AuditEntry:
    same = {name: getattr(row, name) for name in AuditEntry.model_fields if name != "user"}
    return AuditEntry(user=row.actor, **same)


def _storable(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:_MAX_TEXT_LENGTH])
