"""The routes for logging in, accounts, tokens and credentials, as methods."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from hepherd.client.connection import Connection, RequestError, UnreachableError
from hepherd.domain.accounts import (
    USER_NAME_PATTERN,
    Account,
    AccountChange,
    AccountPage,
    AuditPage,
    NewAccount,
    PasswordChange,
    StandingPage,
)
from hepherd.domain.credentials import (
    CREDENTIAL_NAME_PATTERN,
    CredentialKind,
    CredentialPage,
    StoredCredential,
)
from hepherd.domain.errors import BadJobError
from hepherd.domain.tokens import (
    TOKEN_ID_PATTERN,
    CollectedLogin,
    IssuedToken,
    LoginCode,
    LoginMethods,
    NewNodeToken,
    NewToken,
    TokenLogin,
    TokenPage,
)

_POLL_SECONDS = 1
_CODE_SECONDS = 600


class LoginClient:
    """For someone who has no token yet."""

    def __init__(self, url: str) -> None:
        self._connection = Connection(url, "none")  # these routes look at no token

    def methods(self) -> LoginMethods:
        return self._connection.call(LoginMethods, "GET", "/login/methods")

    def with_password(self, login: TokenLogin) -> IssuedToken:
        return self._connection.call(IssuedToken, "POST", "/login/token", json=_body(login))

    def with_code(self, token_name: str, show: Callable[[str], None]) -> IssuedToken:
        """Shows a code, and waits until someone approves it in a browser."""
        call = self._connection.call
        code = call(LoginCode, "POST", "/login/codes", json={"token_name": token_name})
        show(code.code)
        deadline = time.monotonic() + _CODE_SECONDS
        while time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            with suppress(UnreachableError):
                asked = {"secret": code.secret}
                if token := call(CollectedLogin, "POST", "/login/codes/collect", json=asked).token:
                    return token
        raise RequestError("unknown_code", "the code has expired: run 'hepherd login' again.")


class AccountsClient:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def me(self) -> Account:
        return self._connection.call(Account, "GET", "/me")

    def log_out(self) -> None:
        self._send("POST", "/logout")

    def standings(self) -> StandingPage:
        return self._connection.call(StandingPage, "GET", "/standings")

    def users(self) -> AccountPage:
        return self._connection.call(AccountPage, "GET", "/users")

    def add_user(self, new: NewAccount) -> Account:
        return self._connection.call(Account, "POST", "/users", json=_body(new))

    def change_user(self, name: str, change: AccountChange) -> Account:
        return self._connection.call(Account, "PATCH", _user_route(name), json=_body(change))

    def set_password(self, name: str, change: PasswordChange) -> Account:
        route = f"{_user_route(name)}/password"
        return self._connection.call(Account, "PUT", route, json=_body(change))

    def create_token(self, wanted: NewToken | NewNodeToken) -> IssuedToken:
        route = "/tokens" if isinstance(wanted, NewToken) else "/node-tokens"
        return self._connection.call(IssuedToken, "POST", route, json=_body(wanted))

    def tokens(self, everyones: bool = False) -> TokenPage:
        """All the pages as one."""
        whole = TokenPage(items=[], next_cursor=None)
        while True:
            query = _given({"all": everyones, "limit": 1000, "cursor": whole.next_cursor})
            page = self._connection.call(TokenPage, "GET", "/tokens", params=query)
            whole = TokenPage(items=whole.items + page.items, next_cursor=page.next_cursor)
            if whole.next_cursor is None:
                return whole

    def revoke_token(self, token_id: str) -> None:
        if not re.fullmatch(TOKEN_ID_PATTERN, token_id):
            # It is not repeated, as it may be the token itself.
            raise RequestError("unknown_token", "that is no token's id: see 'hepherd token list'.")
        self._send("DELETE", f"/tokens/{token_id}")

    def credentials(self) -> CredentialPage:
        return self._connection.call(CredentialPage, "GET", "/credentials")

    def store_credential(
        self, name: str, kind: CredentialKind, secret: str, hosts: Sequence[str]
    ) -> StoredCredential:
        body = {"kind": kind, "secret": secret.encode(errors="replace").decode(), "hosts": hosts}
        return self._connection.call(StoredCredential, "PUT", _credential_route(name), json=body)

    def delete_credential(self, name: str) -> None:
        self._send("DELETE", _credential_route(name))

    def audit(
        self,
        user: str | None = None,
        action: str | None = None,
        cursor: str | None = None,
        limit: int = 100,
    ) -> AuditPage:
        query = _given({"user": user, "action": action, "cursor": cursor, "limit": limit})
        return self._connection.call(AuditPage, "GET", "/audit", params=query)

    def _send(self, method: str, route: str) -> None:
        with self._connection.stream(method, route):
            pass


def _body(request: BaseModel) -> dict[str, Any]:
    return request.model_dump(mode="json", exclude_unset=True)


def _given(query: Mapping[str, object]) -> dict[str, str]:
    texts = {key: str(value) for key, value in query.items() if value is not None}
    return {key: text.encode(errors="replace").decode() for key, text in texts.items()}


def _credential_route(name: str) -> str:
    if not re.fullmatch(CREDENTIAL_NAME_PATTERN, name):
        # It is not repeated, as it may be the secret itself.
        raise BadJobError("bad_value", "expected up to 64 letters, digits and ._-", "name")
    return f"/credentials/{name}"


def _user_route(name: str) -> str:
    if not re.fullmatch(USER_NAME_PATTERN, name):
        raise RequestError("unknown_user", f"there is no user {name!r}: see 'hepherd user list'.")
    return f"/users/{name}"
