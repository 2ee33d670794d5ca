"""What `process` is given."""

from typing import Any

import awkward as ak
import numpy as np
from numpy.typing import NDArray

from hepherd.processor.declarations import Declarations
from hepherd.processor.draws import Random
from hepherd.processor.failures import ProcessorError
from hepherd.processor.loans import Loan
from hepherd.processor.native import NativeEvents, Numbers
from hepherd.processor.rows import Rows, broadcast, is_number, nested, packed, to_rows


class Events:
    """Events that reached the step, in input order. It works only until `process` returns.

    A column that the step reads is an item and an attribute. So is a prefix: `events.Muon` holds
    records of the `Muon_*` columns.
    """

    def __init__(self, native: NativeEvents, declarations: Declarations) -> None:
        self._native = native
        self._declared = declarations
        self._arrays: dict[str, ak.Array] = {}

    def __len__(self) -> int:
        return self._native.size

    def __getitem__(self, name: str) -> ak.Array:
        if not isinstance(name, str):
            raise TypeError("events takes only a column's name. Select in it: events.run[mask].")
        if (array := self._find(name)) is None:
            raise KeyError(self._not_read(name))
        return array

    def __getattr__(self, name: str) -> ak.Array:
        if name.startswith("__"):
            raise AttributeError(name)
        if (array := self._find(name)) is None:
            raise AttributeError(self._not_read(name))
        return array

    def __contains__(self, name: str) -> bool:
        return name in self._declared.inputs or bool(self._fields(name))

    @property
    def entries(self) -> NDArray[np.uint64]:
        """Each event's number in the whole input, as `entry_`."""
        return self._native.entries()

    @property
    def random(self) -> Random:
        if self._declared.draws is None:
            raise ProcessorError("random numbers need setup.draws() in the constructor.")
        return Random(self._native, self._declared.draws)

    def payload(self, conditions: str) -> Numbers:
        """A read-only view of shared memory, which must not be kept after `process` returns."""
        declared = self._declared.conditions.get(conditions)
        if declared is None:
            raise ProcessorError(f"add setup.needs({conditions!r}) to the constructor.")
        return self._native.payload(declared.token, declared.dtype, Loan(conditions))

    def fill(self, histogram: str, values: Any, weights: Any = None) -> None:
        """Fills once for each number, with one weight for all, for each row, or for each number."""
        token = self._declared.histograms.get(histogram)
        if token is None:
            raise ProcessorError(f"add setup.fills({histogram!r}, ...) to the constructor.")
        rows = to_rows(values, "'values'")
        if is_number(weights):
            weights = np.full(len(rows.values), weights, np.float64)
        elif weights is not None:
            each = broadcast(to_rows(weights, "'weights'"), len(rows), rows.offsets, "'weights'")
            weights = packed(each)
        self._native.fill(token, packed(rows.values), weights)

    def _find(self, name: str) -> ak.Array | None:
        if name not in self._arrays:
            if name in self._declared.inputs:
                self._arrays[name] = self._read(name).to_awkward()
            elif fields := self._fields(name):
                self._arrays[name] = self._records(name, fields)
        return self._arrays.get(name)

    def _read(self, column: str) -> Rows:
        declared = self._declared.inputs[column]
        return Rows(*self._native.read(declared.token, declared.dtype))

    def _fields(self, prefix: str) -> list[str]:
        start = f"{prefix}_"
        return [name[len(start) :] for name in self._declared.inputs if name.startswith(start)]

    def _records(self, prefix: str, fields: list[str]) -> ak.Array:
        first, *_ = columns = [self._read(f"{prefix}_{field}") for field in fields]
        for field, column in zip(fields, columns, strict=True):
            if _lengths(column) != _lengths(first):
                raise ProcessorError(
                    f"{prefix}_{fields[0]} and {prefix}_{field} differ in length, so they make no "
                    "records. Ask for each by its full name."
                )
        contents = [ak.contents.NumpyArray(column.values) for column in columns]
        return nested(ak.contents.RecordArray(contents, fields), first.offsets)

    @staticmethod
    def _not_read(name: str) -> str:
        return f"the step does not read {name}. Name the column in setup.reads(...)."


def _lengths(column: Rows) -> bytes | None:
    return None if column.offsets is None else column.offsets.tobytes()
