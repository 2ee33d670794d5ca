"""Hashes and checks passwords. No transaction is open meanwhile."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from hepherd.db import accounts
from hepherd.domain.accounts import USER_NAME_PATTERN
from hepherd.domain.refusals import ThrottledError
from hepherd.services import throttling
from hepherd.services.database import Database

_HASHER = PasswordHasher()  # Argon2id, at the costs that RFC 9106 gives for 64 MiB

# Each hash takes that memory, and each one that waits takes one of the API's threads.
_WORKING = threading.Semaphore(2)
_ADMITTED = threading.Semaphore(10)


def hashed(password: str) -> str:
    with _admission(), _WORKING:
        return _HASHER.hash(_normal(password))


def matching_hash(database: Database, name: str, password: str, address: str) -> str | None:
    """None if the password is wrong. An unknown name costs and counts the same as a known one."""
    allowances = throttling.for_password(name, address)
    with _admission():
        throttling.spend(database, allowances)
        stored = None
        if re.fullmatch(USER_NAME_PATTERN, name):
            with database.transaction() as session:
                stored = accounts.password_hash(session, name)
        with _WORKING:
            if not _matches(stored, _normal(password)):
                return None
    throttling.refund(database, allowances)
    return stored


def _matches(stored: str | None, password: str) -> bool:
    if stored is None:
        _HASHER.hash(password)
        return False
    try:
        return _HASHER.verify(stored, password)
    except VerifyMismatchError:
        return False


def _normal(password: str) -> str:
    """Keyboards differ in how they compose an accent."""
    return unicodedata.normalize("NFKC", password)


@contextmanager
def _admission() -> Iterator[None]:
    if not _ADMITTED.acquire(blocking=False):
        raise ThrottledError("busy", "too many logins at once: try again in a moment.", 1)
    try:
        yield
    finally:
        _ADMITTED.release()
