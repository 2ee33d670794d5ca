"""A tree as uproot reads it, in a form that compares bit for bit."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import uproot


@dataclass(frozen=True)
class Column:
    type_name: str
    title: str
    counter: str | None
    values: np.ndarray  # of arrays, if the column has a counter

    def lengths(self) -> list[int]:
        return [len(array) for array in self.values] if self.counter else [len(self.values)]

    def raw(self) -> bytes:
        """Unlike numbers, bytes tell -0.0 from 0.0 and find a NaN equal to itself."""
        return b"".join(map(np.ndarray.tobytes, self.values if self.counter else [self.values]))


@dataclass(frozen=True)
class Table:
    columns: dict[str, Column]

    @classmethod
    def read(cls, path: Path, tree: str = "Events") -> Self:
        with uproot.open(path, handler=uproot.MemmapSource, array_cache=None) as file:
            return cls({branch.name: _column(branch) for branch in file[tree].branches})

    @classmethod
    def joined(cls, tables: Iterable[Self]) -> Self:
        first, *_ = tables = list(tables)
        return cls(
            {
                name: replace(column, values=np.concatenate([table[name] for table in tables]))
                for name, column in first.columns.items()
            }
        )

    def __getitem__(self, name: str) -> np.ndarray:
        return self.columns[name].values

    def flat(self, name: str) -> np.ndarray:
        return np.concatenate(self[name])

    def rows(self, selection: np.ndarray | slice) -> Self:
        columns = self.columns.items()
        return type(self)({name: replace(c, values=c.values[selection]) for name, c in columns})

    def only(self, names: Iterable[str]) -> Self:
        wanted = set(names)
        return type(self)({name: c for name, c in self.columns.items() if name in wanted})

    def differences(self, expected: Self) -> list[str]:
        """Empty only if both have the same columns in the same order, equal in every respect."""
        if list(self.columns) != list(expected.columns):
            return [f"columns or their order: {sorted(self.columns.keys() ^ expected.columns)}"]
        found = []
        for name, ours in self.columns.items():
            theirs = expected.columns[name]
            described = [(c.type_name, c.title, c.counter) for c in (ours, theirs)]
            if described[0] != described[1]:
                found.append(f"{name}: {described[0]}, not {described[1]}")
            elif ours.lengths() != theirs.lengths():
                found.append(f"{name}: lengths")
            elif ours.raw() != theirs.raw():
                found.append(f"{name}: values")
        return found


def cluster_bounds(path: Path) -> list[int]:
    with uproot.open(path) as file:
        return [int(entry) for entry in file["Events"].common_entry_offsets()]


def _column(branch: uproot.TBranch) -> Column:
    counter = branch.count_leaf and branch.count_leaf.member("fName")
    return Column(branch.typename, branch.title, counter, branch.array(library="np"))
