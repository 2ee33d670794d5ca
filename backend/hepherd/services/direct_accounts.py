"""Accounts for an operator who holds the database's URL: the first admin, or a lost password."""

from collections.abc import Iterator
from contextlib import contextmanager

from hepherd.domain.accounts import Account, AccountChange, AccountPage, NewAccount, PasswordChange
from hepherd.domain.callers import FIRST_ADMIN, Caller, Role
from hepherd.domain.errors import BadJobError
from hepherd.domain.refusals import ConflictError, NotFoundError
from hepherd.services import accounts, audit
from hepherd.services.database import Database

_ADDRESS = "database"
_WAYS_IN = accounts.WaysIn()


class DirectAccounts:
    """Has the client's methods for accounts, and leaves the same audit trail as their routes."""

    def __init__(self, database: Database) -> None:
        database.check_ready()
        self._database = database

    def users(self) -> AccountPage:
        return AccountPage(items=accounts.list_accounts(self._database), next_cursor=None)

    def add_user(self, new: NewAccount) -> Account:
        detail = new.model_dump_json(exclude={"password"}, exclude_none=True)
        with self._recorded("add_user", new.name, detail):
            return accounts.add(self._database, _WAYS_IN, new)

    def change_user(self, name: str, change: AccountChange) -> Account:
        with self._recorded("change_user", name, change.model_dump_json(exclude_unset=True)):
            return accounts.change(self._database, _WAYS_IN, name, change)

    def set_password(self, name: str, change: PasswordChange) -> Account:
        operator = Caller(FIRST_ADMIN, Role.ADMIN)
        with self._recorded("set_password", name, ""):
            return accounts.set_password(self._database, operator, name, change, _ADDRESS)

    @contextmanager
    def _recorded(self, action: str, name: str, detail: str) -> Iterator[None]:
        try:
            yield
        except (ConflictError, NotFoundError) as error:
            raise BadJobError(error.code, error.message) from None
        deed = audit.Deed(_ADDRESS, action, f"/api/v1/users/{name}", detail=detail, status=200)
        audit.record(self._database, deed)
