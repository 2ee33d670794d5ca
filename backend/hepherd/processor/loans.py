"""Conditions are too large to copy, so their memory is lent, and must come back."""

import gc
from weakref import WeakSet

from hepherd.processor.failures import ProcessorError


class Loan:
    """It lives as long as any view of the memory does."""

    def __init__(self, conditions: str) -> None:
        self.conditions = conditions
        _open.add(self)


# One for all steps, as they can reach each other's objects.
_open: WeakSet[Loan] = WeakSet()


def check_returned() -> None:
    """Call it before any user code too, as the memory behind a kept view may be gone by then."""
    for generation in (0, 2):  # a view in a cycle goes only when that is collected
        if _open:
            gc.collect(generation)
    if _open:
        raise ProcessorError(
            f"a view of the conditions '{min(loan.conditions for loan in _open)}' was kept after "
            "process returned, but its memory does not last. Call events.payload each time, or "
            "keep a .copy()."
        )
