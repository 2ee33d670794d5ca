"""Limits on how often someone who is not logged in may try something."""

import hashlib
import ipaddress
import math
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from hepherd.db import throttles
from hepherd.domain.refusals import ThrottledError
from hepherd.services.database import Database

_WINDOW = timedelta(minutes=15)


class Allowance(NamedTuple):
    key: str
    tries: int


def for_password(name: str, address: str) -> list[Allowance]:
    """One address runs out long before the account does, so it cannot keep the owner out.

    The name is hashed, as it may be a password in the wrong box.
    """
    account = hashlib.sha256(name.encode()).hexdigest()
    return [
        Allowance(f"account {account}", 50),
        for_address("password", address),
        Allowance(f"account {account} from {_network(address)}", 5),
    ]


def for_address(what: str, address: str) -> Allowance:
    return Allowance(f"{what} from {_network(address)}", 30)


def spend(database: Database, allowances: Sequence[Allowance]) -> None:
    """Comes before the try, so that tries side by side cannot overrun. A refusal spends nothing."""
    with database.transaction() as session:
        counts = [throttles.count_try(session, allowance.key, _WINDOW) for allowance in allowances]
        waits = [
            left
            for allowance, (tries, left) in zip(allowances, counts, strict=True)
            if tries > allowance.tries
        ]
        if waits:
            seconds = math.ceil(max(waits).total_seconds())
            message = f"too many tries to log in: wait {math.ceil(seconds / 60)} min."
            raise ThrottledError("too_many_tries", message, seconds)
        throttles.sweep(session)


def refund(database: Database, allowances: Sequence[Allowance]) -> None:
    with database.transaction() as session:
        for allowance in allowances:
            throttles.take_back_try(session, allowance.key)


def _network(address: str) -> str:
    """One IPv6 host has a whole /64."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address[:100]
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
