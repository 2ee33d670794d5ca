"""Keeps users' tokens and proxies. They leave only for a node that works for their owner."""

import json
from datetime import datetime
from typing import Any

from sqlalchemy.orm import Session

from hepherd.db import accounts, credentials
from hepherd.db.account_tables import CredentialRow
from hepherd.db.connection import now
from hepherd.domain.callers import Caller
from hepherd.domain.credentials import (
    MAX_CREDENTIALS,
    CredentialPage,
    HandedCredential,
    NewCredential,
    StoredCredential,
    read_proxy,
    read_token,
)
from hepherd.domain.errors import BadJobError
from hepherd.domain.refusals import ConflictError, NotFoundError
from hepherd.domain.urls import is_url
from hepherd.services.deployment import Deployment


def store(
    deployment: Deployment, caller: Caller, name: str, new: NewCredential
) -> StoredCredential:
    """In place of one with that name."""
    if deployment.vault is None:
        message = "this service keeps no credentials: start its server with --credential-key-file."
        raise ConflictError("no_credential_key", message)
    try:
        secret, expires_at = (read_token if new.kind == "token" else read_proxy)(new.secret)
    except ValueError as error:
        raise BadJobError("bad_credential", str(error), "secret") from None
    with deployment.database.transaction() as session:
        accounts.lock(session)
        moment = now(session)
        if expires_at is not None and expires_at <= moment:
            problem = f"the {new.kind} expired at {expires_at:%Y-%m-%d %H:%M} UTC: get a new one."
            raise BadJobError("bad_credential", problem, "secret")
        others = {row.name for row in credentials.of_owner(session, caller.name)} - {name}
        if len(others) >= MAX_CREDENTIALS:
            message = f"you have {MAX_CREDENTIALS} credentials, which is the most: delete one."
            raise ConflictError("too_many_credentials", message)
        row = CredentialRow(
            owner=caller.name,
            name=name,
            kind=new.kind,
            hosts=sorted(set(new.hosts)),
            stored_at=moment,
            expires_at=expires_at,
        )
        row.sealed = deployment.vault.seal(secret, _label(row))
        return _described(deployment, session.merge(row), moment)


def list_own(deployment: Deployment, caller: Caller) -> CredentialPage:
    with deployment.database.transaction() as session:
        rows, moment = credentials.of_owner(session, caller.name), now(session)
        items = [_described(deployment, row, moment) for row in rows]
        return CredentialPage(items=items, next_cursor=None)


def delete(deployment: Deployment, caller: Caller, name: str) -> None:
    with deployment.database.transaction() as session:
        if (row := session.get(CredentialRow, (caller.name, name), with_for_update=True)) is None:
            message = f"you have no credential '{name}': see 'hepherd credential list'."
            raise NotFoundError("unknown_credential", message)
        session.delete(row)


def for_work(
    deployment: Deployment, session: Session, owner: str, source: dict[str, Any]
) -> list[HandedCredential]:
    """None unless `source`, a job's input, may have URLs. Then all, for their redirects."""
    sections = [source, *source.get("friends", ())]
    files = (file for section in sections for file in section.get("files", ()))
    if not deployment.remote_hosts or not ("file_list" in source or any(map(is_url, files))):
        return []
    return [
        HandedCredential(name=row.name, kind=row.kind, hosts=row.hosts, secret=secret)
        for row in credentials.in_force(session, owner)
        if (secret := _secret_of(deployment, row)) is not None
    ]


def _label(row: CredentialRow) -> str:
    """So that one who can write to the database cannot move a secret to another user or host."""
    return json.dumps([row.owner, row.name, row.kind, row.hosts])


def _secret_of(deployment: Deployment, row: CredentialRow) -> str | None:
    return deployment.vault.open(row.sealed, _label(row)) if deployment.vault else None


def _described(deployment: Deployment, row: CredentialRow, moment: datetime) -> StoredCredential:
    is_live = row.expires_at is None or row.expires_at > moment
    return StoredCredential(
        name=row.name,
        kind=row.kind,
        hosts=row.hosts,
        stored_at=row.stored_at,
        expires_at=row.expires_at,
        usable=is_live and _secret_of(deployment, row) is not None,
    )
