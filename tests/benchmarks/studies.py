"""The cases that measure in their own way. Each gets the setting and the number of repeats."""

from collections.abc import Callable

from benchmarks.case import Row, Setting

STUDIES: dict[str, Callable[[Setting, int], list[Row]]] = {}
