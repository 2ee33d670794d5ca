"""Between the arrays that users hold and the flat buffers of the engine.

In each function, `what` names the value in error messages.
"""

from dataclasses import dataclass
from typing import Any

import awkward as ak
import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from hepherd.processor.failures import ProcessorError
from hepherd.processor.native import Numbers, Offsets


@dataclass(frozen=True, slots=True)
class Rows:
    """One number a row; or with `offsets`, which go from 0 to the number of values, an array."""

    values: Numbers
    offsets: Offsets | None = None

    def __len__(self) -> int:
        return len(self.values) if self.offsets is None else len(self.offsets) - 1

    def to_awkward(self) -> ak.Array:
        return nested(ak.contents.NumpyArray(self.values), self.offsets)

    def scattered(self, mask: NDArray[np.bool_]) -> "Rows":
        """These rows where `mask` is true, with zeros or empty arrays between them."""
        if self.offsets is None:
            values = np.zeros(len(mask), self.values.dtype)
            values[mask] = self.values
            return Rows(values)
        return Rows(self.values, self.offsets[offsets_of(mask)])


def nested(content: ak.contents.Content, offsets: Offsets | None) -> ak.Array:
    if offsets is not None:
        content = ak.contents.ListOffsetArray(ak.index.Index64(offsets), content)
    return ak.Array(content)


def offsets_of(counts: Numbers) -> Offsets:
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def is_number(value: object) -> bool:
    return isinstance(value, int | float | np.integer | np.floating | np.bool_)


def to_layout(value: Any, what: str) -> ak.contents.Content:
    if isinstance(value, ak.Array):
        return value.layout
    if isinstance(value, ak.contents.Content):
        return value
    if is_number(value) or getattr(value, "shape", None) == ():
        raise ProcessorError(
            f"{what} is one number, not an array with a row for each event. "
            "Does a reduction lack axis=1?"
        )
    if not isinstance(value, list | tuple) and not hasattr(value, "__array__"):
        raise ProcessorError(f"{what} is {type(value).__name__}, not an array.")
    try:
        if hasattr(value, "__array__"):
            array = np.asanyarray(value)
            value = array.astype(array.dtype.newbyteorder("="), copy=False)
        return ak.to_layout(value)
    except (TypeError, ValueError, RuntimeError) as error:
        reason = str(error).partition("\n")[0]
        raise ProcessorError(f"{what} is not an array of numbers: {reason}") from None


def to_rows(value: Any, what: str) -> Rows:
    layout = to_layout(value, what)
    inner = _resolved(layout, what)
    offsets = None
    if inner.is_list and inner.parameter("__array__") not in ("string", "bytestring"):
        inner = inner.to_ListOffsetArray64(True)
        offsets = np.ascontiguousarray(inner.offsets.data, np.int64)
        content = inner.content
        inner = _resolved(content if len(content) == offsets[-1] else content[: offsets[-1]], what)
    if not inner.is_numpy or inner.dtype.kind not in "biuf":
        raise ProcessorError(
            f"{what} must hold numbers or arrays of numbers, but holds {layout.form.type}."
        )
    return Rows(np.asarray(inner.data), offsets)


def _resolved(layout: ak.contents.Content, what: str) -> ak.contents.Content:
    """The same elements, with no index or mask at the outermost level."""
    if layout.is_option:
        present = layout.project()
        if len(present) != len(layout):
            raise ProcessorError(f"{what} holds None. Replace it with ak.fill_none.")
        return _resolved(present, what)
    if layout.is_indexed:
        return _resolved(layout.project(), what)
    if layout.is_unknown:
        return layout.to_NumpyArray(np.dtype(np.bool_))
    if layout.is_numpy and layout.data.ndim > 1:
        return layout.to_RegularArray()
    return layout


def packed(values: ArrayLike, dtype: DTypeLike = np.float64) -> Numbers:
    """Contiguous and aligned, as the engine takes them."""
    return np.require(values, dtype, ("C", "A"))


def converted(values: Numbers, dtype: np.dtype[Any], what: str) -> Numbers:
    """Packed. A whole type must hold each value exactly."""
    if values.dtype == dtype:
        return packed(values, dtype)
    if dtype.kind != "f" and not np.can_cast(values.dtype, dtype):
        low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        if values.dtype.kind == "f":
            values = values.astype(np.float64, copy=False)
        # Unlike `high`, the power of two after it is exact as a float.
        fits = (values >= low) & (values < high + 1) & (np.trunc(values) == values)
        if not fits.all():
            raise ProcessorError(
                f"{what} has the value {values[~fits][0]}, but {dtype} holds only whole numbers "
                f"from {low} to {high}."
            )
    with np.errstate(over="ignore"):
        return values.astype(dtype, order="C")


def broadcast(given: Rows, size: int, offsets: Offsets | None, what: str) -> Numbers:
    """One value for each number in `size` rows that have those `offsets`."""
    if len(given) != size:
        raise ProcessorError(f"{what} has {len(given)} rows, not {size}.")
    if given.offsets is None:
        return given.values if offsets is None else np.repeat(given.values, np.diff(offsets))
    if offsets is None:
        raise ProcessorError(f"{what} holds arrays, but each row needs one number.")
    if not np.array_equal(given.offsets, offsets):
        row = np.argmax(given.offsets != offsets) - 1
        raise ProcessorError(
            f"{what} has an array of length {np.diff(given.offsets)[row]}, "
            f"where {np.diff(offsets)[row]} is needed."
        )
    return given.values
