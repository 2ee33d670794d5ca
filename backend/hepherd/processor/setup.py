"""What a processor's constructor declares itself to."""

import os
import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import partial
from numbers import Integral
from typing import Any, NoReturn, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from hepherd.processor import loans
from hepherd.processor.declarations import Declarations, Declared
from hepherd.processor.failures import ProcessorError
from hepherd.processor.native import TYPES, NativeSetup, Numbers
from hepherd.processor.rows import converted

_KINDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list",
    dict: "a mapping",
}
_COLUMN_TYPE = re.compile(rf"({'|'.join(TYPES)})(?:\[(|[^\W\d][^\[\]]*)\])?")


class Setup:
    """It works only until the constructor returns."""

    def __init__(self, native: NativeSetup, declarations: Declarations) -> None:
        self._native = native
        self._declared = declarations
        self._columns = {
            name: (kind, is_array) for name, kind, is_array in native.columns() if kind < len(TYPES)
        }

    @property
    def columns(self) -> list[str]:
        """The names of all columns that the step could read."""
        return list(self._columns)

    @overload
    def parameter(self, name: str, default: None = ...) -> Any: ...
    @overload
    def parameter[T](self, name: str, default: type[T]) -> T: ...
    @overload
    def parameter[T](self, name: str, default: T) -> T: ...
    def parameter(self, name: str, default: Any = object) -> Any:
        """The job must give the kind of `default`. With a type or nothing, it is required."""
        required = isinstance(default, type)
        if required and default is not object and default not in _KINDS:
            raise ProcessorError("a parameter's type is bool, int, float, str, list or dict.")
        kind = default if required else type(default)
        found = self._native.find_parameter(name)
        if found is None:
            if required:
                self._native.missing_parameter(name, _KINDS.get(kind, "a value"))
            return default

        value, spelling = found
        if kind is int and type(value) is float:
            if value.is_integer():
                value = int(value)
            elif not required:  # a default of 20 is no reason to refuse 20.5
                kind = float
        elif kind is float and type(value) is int:
            value = float(value)
        elif kind is str and isinstance(value, int | float):
            value = spelling
        if kind in _KINDS and type(value) is not kind:
            self.refuse_parameter(name, f"expected {_KINDS[kind]}.")
        return value

    def file(self, name: str) -> str:
        """The absolute path of the file that a required parameter names."""
        return self._native.use_file(self.parameter(name, str), name)

    def use_file(self, path: str | os.PathLike[str]) -> str:
        """Says that results depend on a file. A relative path starts at the job file's folder."""
        return self._native.use_file(os.fspath(path), "")

    def reads(self, *columns: str) -> None:
        """Takes names and globs."""
        for pattern in columns:
            if not isinstance(pattern, str):
                raise ProcessorError('give reads each name by itself: reads("nJet", "Jet_*").')
            names = [pattern]
            if pattern not in self._columns and re.search(r"[*?\[]", pattern):
                names = [name for name in self._columns if fnmatchcase(name, pattern)]
                if not names:
                    raise ProcessorError(f"no column matches '{pattern}'.")
            for name in names:
                if name not in self._declared.inputs:
                    # The engine explains why it has no such column of numbers.
                    kind, is_array = self._columns.get(name, (TYPES.index("float64"), False))
                    token = self._native.declare_input(name, kind, is_array)
                    self._declared.inputs[name] = Declared(token, np.dtype(TYPES[kind]), is_array)

    def writes(self, column: str, column_type: str) -> None:
        """Adds or replaces a column, of a type like `float32`, `int32[nMuon]` or `bool[]`."""
        parts = _COLUMN_TYPE.fullmatch(column_type) if isinstance(column_type, str) else None
        if parts is None:
            raise ProcessorError(
                f"{column_type!r} is not a column's type. Give one of {', '.join(TYPES)} as text; "
                "for an array, add [] or a counter, as in 'float32[nMuon]'."
            )
        name, counter = parts.groups()
        is_array = counter is not None
        token = self._native.declare_output(column, TYPES.index(name), is_array, counter or "")
        self._declared.outputs[column] = Declared(token, np.dtype(name), is_array)

    @overload
    def fills(self, histogram: str, bins: int, low: float, high: float) -> None: ...
    @overload
    def fills(self, histogram: str, bins: Sequence[float] | Numbers) -> None: ...
    def fills(
        self, histogram: str, bins: Any, low: float | None = None, high: float | None = None
    ) -> None:
        """A histogram with `bins` of one width, or with those edges."""
        if isinstance(bins, Integral) and int(bins) >= 0 and low is not None and high is not None:
            token = self._native.fills_bins(histogram, int(bins), float(low), float(high))
        elif np.ndim(bins) == 1 and low is None and high is None:
            token = self._native.fills_edges(histogram, [float(edge) for edge in bins])
        else:
            raise ProcessorError(
                "give fills a name, and then a count, a low and a high end, or a list of edges."
            )
        self._declared.histograms[histogram] = token

    def draws(self) -> None:
        """Allows `events.random`."""
        if self._declared.draws is None:
            self._declared.draws = self._native.draws()

    def needs(
        self,
        conditions: str,
        dtype: DTypeLike = "uint8",
        decode: Callable[[str], ArrayLike] | None = None,
    ) -> None:
        """The job's conditions of that name: each file's bytes, or what `decode(path)` returns."""
        item = np.dtype(dtype)
        if item.hasobject or item.itemsize == 0:
            raise ProcessorError(f"workers cannot share {item}: give a type of fixed-size numbers.")
        token = self._native.declare_conditions(
            conditions, item.itemsize, None if decode is None else partial(_decode, decode, item)
        )
        self._declared.conditions[conditions] = Declared(token, item)

    def keeps_all(self) -> None:
        """Promises to drop no event, so that the step is no line of the cut flow."""
        self._native.keeps_all()

    def warn(self, text: str) -> None:
        """Adds a line to the report's warnings."""
        self._native.warn(text)

    def refuse_parameter(self, name: str, problem: str) -> NoReturn:
        self._native.refuse_parameter(name, problem)


def _decode(decode: Callable[[str], ArrayLike], item: np.dtype[Any], path: str) -> Numbers:
    loans.check_returned()
    decoded = decode(path)
    if item.base.kind not in "biuf" and decoded is not None:
        return np.ascontiguousarray(decoded, item.base)
    values = np.asarray(decoded)
    if values.dtype.kind not in "biuf":
        raise ProcessorError(f"decode returned {type(decoded).__name__}, not an array of numbers.")
    return converted(values, item.base, "the result of decode")
