"""The engine's per-event random numbers, for many events at once."""

from collections.abc import Callable
from typing import Any

import awkward as ak
import numpy as np

from hepherd.processor.failures import ProcessorError
from hepherd.processor.native import NativeEvents, Numbers, Offsets
from hepherd.processor.rows import (
    Rows,
    broadcast,
    converted,
    is_number,
    offsets_of,
    packed,
    to_rows,
)


class Random:
    """Each call goes on in every event's own sequence.

    It draws one number for each event; or an array, if `counts` or an argument gives lengths.
    """

    def __init__(self, native: NativeEvents, token: int) -> None:
        self._native = native
        self._token = token

    def uniform(self, low: Any = 0.0, high: Any = 1.0, *, counts: Any = None) -> ak.Array:
        return self._draw(self._native.uniform, counts, low=low, high=high)

    def normal(self, mean: Any = 0.0, sigma: Any = 1.0, *, counts: Any = None) -> ak.Array:
        return self._draw(self._native.normal, counts, mean=mean, sigma=sigma)

    def bits(self, *, counts: Any = None) -> ak.Array:
        """64 random bits in place of each `uniform`."""
        return self._draw(self._native.bits, counts)

    def _draw(self, draw: Callable[..., Numbers], counts: Any, **arguments: Any) -> ak.Array:
        size = self._native.size
        arrays = {
            name: to_rows(value, f"'{name}'")
            for name, value in arguments.items()
            if not is_number(value)
        }
        if counts is not None:
            offsets: Offsets | None = self._offsets(counts)
        else:
            offsets = next((a.offsets for a in arrays.values() if a.offsets is not None), None)
        spread = [
            broadcast(arrays[name], size, offsets, f"'{name}'") if name in arrays else [value]
            for name, value in arguments.items()
        ]
        bounds = np.arange(size + 1) if offsets is None else offsets
        numbers = draw(self._token, bounds, *map(packed, spread))
        return Rows(numbers, offsets).to_awkward()

    def _offsets(self, counts: Any) -> Offsets:
        size = self._native.size
        if is_number(counts):
            counts = np.full(size, counts)
        each = broadcast(to_rows(counts, "'counts'"), size, None, "'counts'")
        if (each < 0).any():
            raise ProcessorError(f"'counts' has the negative value {each.min()}.")
        return offsets_of(converted(each, np.dtype(np.uint32), "'counts'"))
