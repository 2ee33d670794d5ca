"""Checks what `process` returns, and gives it to the engine."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import awkward as ak
import numpy as np
from numpy.typing import NDArray

from hepherd.processor.declarations import Declared
from hepherd.processor.failures import ProcessorError
from hepherd.processor.native import NativeEvents
from hepherd.processor.rows import Rows, converted, to_layout, to_rows

type Columns = Mapping[str, Any]
type Mask = ak.Array | NDArray[np.bool_] | list[bool]
type Result = Columns | Mask | tuple[Columns, Mask] | None


def deliver(result: Result, outputs: Mapping[str, Declared], native: NativeEvents) -> None:
    columns, returned_mask = _split(result)
    for name in columns:
        if name not in outputs:
            raise ProcessorError(
                f"process returned the column {name!r}, which no setup.writes(...) declares."
            )
    mask = None if returned_mask is None else _mask(returned_mask, native.size)
    if mask is not None:
        native.keep(mask)
    for name, declared in outputs.items():
        if name not in columns:
            raise ProcessorError(f"process did not return the column '{name}', which it writes.")
        rows = _column(columns[name], declared, native.size, mask, f"the column '{name}'")
        native.write(declared.token, rows.values, rows.offsets)


def _split(result: Any) -> tuple[Columns, Any]:
    match result:
        case Mapping():
            return result, None
        case tuple((Mapping() as columns, mask)):
            return columns, mask
        case tuple():
            raise ProcessorError("process returned a tuple that is not (dict of columns, mask).")
    return {}, result


def _mask(value: Any, size: int) -> NDArray[np.bool_]:
    rows = to_rows(value, "the mask")
    if rows.offsets is not None:
        raise ProcessorError(
            "the mask has an array for each event. Reduce it with ak.any or ak.all, and axis=1."
        )
    if len(rows) != size:
        raise ProcessorError(f"the mask has {len(rows)} rows for {_events(size)}.")
    if rows.values.dtype != np.bool_:
        raise ProcessorError(
            f"the mask holds {rows.values.dtype}, not truth values. Return a comparison; "
            "or, for a new column, a dict."
        )
    return np.ascontiguousarray(rows.values)


def _column(
    value: Any, declared: Declared, size: int, mask: NDArray[np.bool_] | None, what: str
) -> Rows:
    layout = to_layout(value, what)
    if len(layout) == size:
        if mask is None:
            return _typed(layout, declared, what)
        # Selecting is slow, and needed only if dropped events hold what the column cannot.
        with suppress(ProcessorError):
            return _typed(layout, declared, what)
        layout = layout[mask]
    elif mask is None or len(layout) != np.count_nonzero(mask):
        kept = "" if mask is None else f", with {np.count_nonzero(mask)} kept"
        raise ProcessorError(f"{what} has {len(layout)} rows for {_events(size)}{kept}.")
    return _typed(layout, declared, what).scattered(mask)


def _typed(layout: ak.contents.Content, declared: Declared, what: str) -> Rows:
    if len(layout) == 0:  # an empty list shows no type
        offsets = np.zeros(1, np.int64) if declared.is_array else None
        return Rows(np.empty(0, declared.dtype), offsets)
    rows = to_rows(layout, what)
    if declared.is_array and rows.offsets is None:
        raise ProcessorError(
            f"{what} has one number for each event, but is declared as an array. "
            f"Return arrays, or declare it as '{declared.dtype}'."
        )
    if not declared.is_array and rows.offsets is not None:
        raise ProcessorError(
            f"{what} has an array for each event, but is declared as one number. "
            f"Reduce it with axis=1, or declare it as '{declared.dtype}[]'."
        )
    return Rows(converted(rows.values, declared.dtype, what), rows.offsets)


def _events(count: int) -> str:
    return "1 event" if count == 1 else f"{count} events"
