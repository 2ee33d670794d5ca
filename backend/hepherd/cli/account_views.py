"""Accounts, tokens, credentials and the audit trail, for a terminal."""

import sys
from datetime import UTC, datetime

from hepherd.cli.tables import print_table
from hepherd.domain.accounts import Account, AuditPage, StandingPage
from hepherd.domain.credentials import StoredCredential
from hepherd.domain.sizes import format_size
from hepherd.domain.tokens import TokenPage


def print_accounts(accounts: list[Account]) -> None:
    rows = [
        [
            account.name,
            f"{account.role}{' (disabled)' if account.disabled else ''}",
            _ways_in(account),
            f"{account.share:g}",
            _or_dash(account.max_cores),
            "-" if account.max_memory_bytes is None else format_size(account.max_memory_bytes),
            str(account.max_priority),
        ]
        for account in accounts
    ]
    headings = ["Name", "Role", "Logs in by", "Share", "Max cores", "Max memory", "Max priority"]
    print_table(headings, rows, sys.stdout, numbers_from=3)


def print_standings(page: StandingPage) -> None:
    rows = [
        [
            one.name,
            f"{one.share:g}",
            f"{one.usage_core_seconds / 3600:,.2f}",
            str(one.booked_cores),
            str(one.waiting_cores),
            _or_dash(one.max_cores),
        ]
        for one in page.items
    ]
    headings = ["Name", "Share", "Recent core-hours", "Booked cores", "Waiting cores", "Max cores"]
    print_table(headings, rows, sys.stdout, numbers_from=1)


def print_tokens(page: TokenPage) -> None:
    now = datetime.now(UTC)
    rows = [
        [
            token.id,
            token.name,
            token.kind,
            token.owner or ", ".join(token.nodes) or "any node",
            local_time(token.expires_at) if token.expires_at > now else "expired",
            local_time(token.last_used_at) if token.last_used_at else "never",
        ]
        for token in page.items
    ]
    print_table(["ID", "Name", "Kind", "For", "Expires", "Last used"], rows, sys.stdout)


def print_credentials(credentials: list[StoredCredential]) -> None:
    rows = [
        [
            one.name,
            one.kind,
            ", ".join(one.hosts),
            local_time(one.expires_at) if one.expires_at else "-",
            "yes" if one.usable else "no: store it again",
        ]
        for one in credentials
    ]
    print_table(["Name", "Kind", "For", "Expires", "Usable"], rows, sys.stdout)


def print_audit(page: AuditPage) -> None:
    rows = [
        [
            f"{entry.at.astimezone():%Y-%m-%d %H:%M:%S}",
            _or_dash(entry.user),
            entry.address,
            entry.action,
            f"{entry.status} {entry.code or ''}".strip(),
            f"{entry.target.removeprefix('/api/v1')} {entry.detail}".strip(),
        ]
        for entry in page.items
    ]
    print_table(["When", "Who", "From", "Action", "Result", "What"], rows, sys.stdout)
    if page.next_cursor and page.next_cursor.isdecimal():
        print(f"For older entries add --cursor {page.next_cursor}", file=sys.stderr)


def local_time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def _ways_in(account: Account) -> str:
    ways = {"password": account.has_password, "OIDC": account.oidc_subject}
    return ", ".join(way for way, has in ways.items() if has) or "token only"


def _or_dash(value: object) -> str:
    return "-" if value is None else str(value)
