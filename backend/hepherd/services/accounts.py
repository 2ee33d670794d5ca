"""Makes, changes and lists accounts."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from hepherd.db import accounts, figures, queue, tokens
from hepherd.db.account_tables import IdentityRow, PasswordRow
from hepherd.db.connection import now
from hepherd.db.tables import UserRow
from hepherd.domain.accounts import Account, AccountChange, NewAccount, PasswordChange, Standing
from hepherd.domain.callers import FIRST_ADMIN, Caller, Role
from hepherd.domain.refusals import ConflictError, ForbiddenError, NotFoundError
from hepherd.services import passwords, snapshots
from hepherd.services.database import Database

_MAY_BE_NULL = ("max_cores", "max_memory_bytes")


@dataclass(frozen=True)
class WaysIn:
    """What the service offers besides passwords."""

    has_token_file: bool = False
    issuer: str | None = None


def get(database: Database, name: str) -> Account:
    with database.transaction() as session:
        return _account_of(*accounts.described(session, _existing(session, name).name))


def list_accounts(database: Database) -> list[Account]:
    with database.transaction() as session:
        return [_account_of(*described) for described in accounts.all_described(session)]


def add(database: Database, ways: WaysIn, new: NewAccount) -> Account:
    hashed = passwords.hashed(new.password) if new.password else None
    with database.transaction() as session:
        accounts.lock(session)
        if session.get(UserRow, new.name):
            message = f"there is a user '{new.name}' already: see 'hepherd user set --help'."
            raise ConflictError("user_exists", message)
        session.add(UserRow(**new.model_dump(exclude={"password", "oidc_subject"})))
        session.flush()
        if hashed:
            session.add(PasswordRow(owner=new.name, hash=hashed))
        _link(session, ways, new.name, new.oidc_subject)
        return _account_of(*accounts.described(session, new.name))


def change(database: Database, ways: WaysIn, name: str, wanted: AccountChange) -> Account:
    with database.transaction() as session:
        accounts.lock(session)
        user = _existing(session, name)
        if name == FIRST_ADMIN and (wanted.disabled or wanted.role not in (None, Role.ADMIN)):
            message = f"'{name}' stays an enabled admin, as the server's --token-file acts as it."
            raise ConflictError("first_admin", message)
        had_admin = _has_admin(session, ways)
        for field, value in wanted.model_dump(exclude_unset=True).items():
            if field == "oidc_subject":
                _link(session, ways, name, value)
            elif value is not None or field in _MAY_BE_NULL:
                setattr(user, field, value)
        if had_admin and not _has_admin(session, ways):
            message = f"'{name}' is the last admin who can log in: make another first."
            raise ConflictError("last_admin", message)
        if user.disabled:
            tokens.remove_all(session, name)
        return _account_of(*accounts.described(session, name))


def set_password(
    database: Database,
    caller: Caller,
    name: str,
    wanted: PasswordChange,
    address: str,
    spared_session: str | None = None,
) -> Account:
    """Ends the user's sessions. Only an admin gives an account its first password."""
    if caller.role is not Role.ADMIN:
        if name != caller.name:
            raise ForbiddenError("not_yours", "only an admin can set another user's password.")
        if not passwords.matching_hash(database, name, wanted.current_password, address):
            message = "that is not your current password. An admin can set a new one."
            raise ForbiddenError("bad_password", message)
    hashed = passwords.hashed(wanted.password)
    with database.transaction() as session:
        accounts.lock(session)
        session.merge(PasswordRow(owner=_existing(session, name).name, hash=hashed))
        tokens.remove_sessions(session, name, but=spared_session)
        return _account_of(*accounts.described(session, name))


def standings(database: Database) -> list[Standing]:
    with database.transaction() as session:
        moment = now(session)
        booked = figures.booked_cores_by_owner(session)
        waiting = {owner: cores for owner, _, cores, _ in figures.waiting_by_owner(session)}
        found = [
            Standing(
                name=user.name,
                share=user.share,
                usage_core_seconds=snapshots.owner_of(user, moment).usage_core_seconds,
                booked_cores=booked.get(user.name, 0),
                waiting_cores=waiting.get(user.name, 0),
                max_cores=user.max_cores,
            )
            for user in queue.users(session)
            if (user.role is not Role.VIEWER and not user.disabled)
            or user.name in booked
            or user.name in waiting
        ]
    return sorted(found, key=lambda one: (one.usage_core_seconds / one.share, one.name))


def _has_admin(session: Session, ways: WaysIn) -> bool:
    return ways.has_token_file or accounts.has_admin_who_can_log_in(session, ways.issuer)


def _link(session: Session, ways: WaysIn, name: str, subject: str | None) -> None:
    if subject is None:
        if identity := session.get(IdentityRow, name):
            session.delete(identity)
        return
    if ways.issuer is None:
        message = "an OIDC subject can be set only through a server that has --oidc-issuer."
        raise ConflictError("no_oidc", message)
    holder = accounts.with_identity(session, ways.issuer, subject)
    if holder and holder.name != name:
        raise ConflictError("subject_taken", f"that OIDC subject logs in as '{holder.name}'.")
    session.merge(IdentityRow(owner=name, issuer=ways.issuer, subject=subject))


def _existing(session: Session, name: str) -> UserRow:
    if user := session.get(UserRow, name):
        return user
    raise NotFoundError("unknown_user", f"there is no user '{name}': see 'hepherd user list'.")


def _account_of(user: UserRow, has_password: bool, subject: str | None) -> Account:
    own = {field: getattr(user, field) for field in Account.model_fields if hasattr(user, field)}
    return Account(**own, has_password=has_password, oidc_subject=subject)
