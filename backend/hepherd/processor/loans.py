"""Conditions are too large to copy, so their memory is lent, and must come back."""

import gc
from weakref import WeakSet


class Loan:
    """It lives as long as any view of the memory does."""

    def __init__(self, conditions: str) -> None:
        self.conditions = conditions
        _open.add(self)


# One for all steps, as they can reach each other's objects.
_open: WeakSet[Loan] = WeakSet()


def unreturned() -> str | None:
    """The name of conditions of which a view still exists."""
    for generation in (0, 2):  # a view in a cycle goes only when that is collected
        if not _open:
            return None
        gc.collect(generation)
    return min((loan.conditions for loan in _open), default=None)
