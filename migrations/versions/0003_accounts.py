"""Passwords, OIDC identities, tokens, login throttling and the audit trail."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0003"
down_revision = "0002"

_MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    _add_ways_in()
    _add_tokens()
    _add_guards()


def _add_ways_in() -> None:
    op.create_table(
        "passwords",
        sa.Column("owner", sa.Text, sa.ForeignKey("users.name"), primary_key=True),
        sa.Column("hash", sa.Text, nullable=False),
    )
    op.create_table(
        "identities",
        sa.Column("owner", sa.Text, sa.ForeignKey("users.name"), primary_key=True),
        sa.Column("issuer", sa.Text, nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.UniqueConstraint("issuer", "subject"),
    )
    op.create_table(
        "login_codes",
        sa.Column("code", sa.Text, primary_key=True),
        sa.Column("digest", sa.Text, nullable=False, unique=True),
        sa.Column("token_name", sa.Text, nullable=False),
        sa.Column("address", sa.Text, nullable=False),
        sa.Column("owner", sa.Text, sa.ForeignKey("users.name")),
        sa.Column("expires_at", _MOMENT, nullable=False),
    )


def _add_tokens() -> None:
    op.create_table(
        "tokens",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("serial", sa.BigInteger, sa.Identity(), nullable=False, unique=True),
        sa.Column("digest", sa.Text, nullable=False, unique=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("owner", sa.Text, sa.ForeignKey("users.name")),
        sa.Column("nodes", JSONB, nullable=False),
        sa.Column("created_at", _MOMENT, nullable=False),
        sa.Column("expires_at", _MOMENT, nullable=False),
        sa.Column("last_used_at", _MOMENT),
        sa.CheckConstraint("kind IN ('api', 'session', 'node')", name="known_token_kind"),
        sa.CheckConstraint("(kind = 'node') = (owner IS NULL)", name="owned_unless_for_nodes"),
    )
    op.create_index("tokens_by_owner", "tokens", ["owner"])
    op.create_index("tokens_by_expiry", "tokens", ["expires_at"])


def _add_guards() -> None:
    op.create_table(
        "throttles",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("tries", sa.BigInteger, nullable=False),
        sa.Column("expires_at", _MOMENT, nullable=False),
    )
    op.create_index("throttles_by_expiry", "throttles", ["expires_at"])
    op.create_table(
        "audit",
        sa.Column("serial", sa.BigInteger, sa.Identity(), primary_key=True),
        sa.Column("at", _MOMENT, nullable=False, server_default=sa.text("now()")),
        sa.Column("actor", sa.Text),
        sa.Column("token_id", sa.Text),
        sa.Column("address", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("target", sa.Text, nullable=False),
        sa.Column("detail", sa.Text, nullable=False),
        sa.Column("status", sa.BigInteger, nullable=False),
        sa.Column("code", sa.Text),
    )
    op.create_index("audit_by_actor", "audit", ["actor", "serial"])
    op.create_index("audit_by_action", "audit", ["action", "serial"])
