"""The tables for accounts. No secret is stored in the clear."""

from datetime import datetime

from sqlalchemy import CheckConstraint, ForeignKey, Identity, Index, Text, UniqueConstraint, text
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import Mapped, mapped_column

from hepherd.db.tables import Row
from hepherd.domain.credentials import CredentialKind


class PasswordRow(Row):
    """`hash` is in the PHC format, which names its algorithm, version and costs."""

    __tablename__ = "passwords"

    owner: Mapped[str] = mapped_column(ForeignKey("users.name"), primary_key=True)
    hash: Mapped[str]


class IdentityRow(Row):
    __tablename__ = "identities"
    __table_args__ = (UniqueConstraint("issuer", "subject"),)

    owner: Mapped[str] = mapped_column(ForeignKey("users.name"), primary_key=True)
    issuer: Mapped[str]
    subject: Mapped[str]


class TokenRow(Row):
    """To revoke a token is to delete its row."""

    __tablename__ = "tokens"
    __table_args__ = (
        CheckConstraint("kind IN ('api', 'session', 'node')", name="known_token_kind"),
        CheckConstraint("(kind = 'node') = (owner IS NULL)", name="owned_unless_for_nodes"),
        Index("tokens_by_owner", "owner"),
        Index("tokens_by_expiry", "expires_at"),
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    serial: Mapped[int] = mapped_column(Identity(), unique=True)
    digest: Mapped[str] = mapped_column(unique=True)
    kind: Mapped[str]
    name: Mapped[str]
    owner: Mapped[str | None] = mapped_column(ForeignKey("users.name"))
    nodes: Mapped[list[str]] = mapped_column(JSONB)
    created_at: Mapped[datetime]
    expires_at: Mapped[datetime]
    last_used_at: Mapped[datetime | None]


class CredentialRow(Row):
    """For remote inputs. `services.vault` has the form of `sealed`."""

    __tablename__ = "credentials"
    __table_args__ = (CheckConstraint("kind IN ('token', 'proxy')", name="known_credential_kind"),)

    owner: Mapped[str] = mapped_column(ForeignKey("users.name"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[CredentialKind] = mapped_column(Text)
    hosts: Mapped[list[str]] = mapped_column(JSONB)
    sealed: Mapped[bytes]
    stored_at: Mapped[datetime]
    expires_at: Mapped[datetime | None]


class LoginCodeRow(Row):
    """A terminal that waits to be let in. `owner` is who approved it."""

    __tablename__ = "login_codes"

    code: Mapped[str] = mapped_column(primary_key=True)
    digest: Mapped[str] = mapped_column(unique=True)
    token_name: Mapped[str]
    address: Mapped[str]
    owner: Mapped[str | None] = mapped_column(ForeignKey("users.name"))
    expires_at: Mapped[datetime]


class ThrottleRow(Row):
    __tablename__ = "throttles"
    __table_args__ = (Index("throttles_by_expiry", "expires_at"),)

    key: Mapped[str] = mapped_column(primary_key=True)
    tries: Mapped[int]
    expires_at: Mapped[datetime]


class AuditRow(Row):
    """Has no foreign key, so that it outlives what it names and locks nothing."""

    __tablename__ = "audit"
    __table_args__ = (
        Index("audit_by_actor", "actor", "serial"),
        Index("audit_by_action", "action", "serial"),
    )

    serial: Mapped[int] = mapped_column(Identity(), primary_key=True)
    at: Mapped[datetime] = mapped_column(server_default=text("now()"))
    actor: Mapped[str | None]
    token_id: Mapped[str | None]
    address: Mapped[str]
    action: Mapped[str]
    target: Mapped[str]
    detail: Mapped[str]
    status: Mapped[int]
    code: Mapped[str | None]
