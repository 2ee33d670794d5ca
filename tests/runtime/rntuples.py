"""Has ROOT write RNTuples to a plan, and reads any with ROOT and with uproot."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import awkward as ak
import uproot

from runtime.root_program import run_macro

type Place = tuple[Path, str]
# For each top-level field, its type and its value in each entry.
type Fields = dict[str, tuple[str, list[Any]]]


@dataclass(frozen=True)
class Field:
    """`type` is C++, or else `record` or `collection` of `inner`, or `streamed` for a `TNamed`.

    `storage` is `half`, `truncated` or `quantised` for the reals in it, `index32` for its
    collections, or `alternating` for two representations that clusters use in turn. A projection
    `shows` one field, and its element another. The field `id` numbers the entries.
    """

    name: str
    type: str
    inner: Sequence["Field"] = ()
    storage: str = ""
    shows: tuple[str, str] | None = None
    added_at: int = 0

    def words(self) -> list[object]:
        inner = [word for field in self.inner for word in field.words()]
        return [self.name, self.type, self.storage, len(self.inner), *inner]

    def addition(self) -> list[object]:
        return (
            ["projection", *self.words(), *self.shows] if self.shows else ["field", *self.words()]
        )


ID = Field("id", "std::int64_t")


def collection(name: str, source: str, members: dict[str, str]) -> list[Field]:
    """As ROOT's importer stores NanoAOD's arrays: untyped records, seen through projections."""
    fields = [Field(f"{name}_{member}", type_) for member, type_ in members.items()]
    return [
        Field(source, "collection", [Field("_0", "record", fields)]),
        *(
            Field(f.name, f"ROOT::RVec<{f.type}>", shows=(source, f"{source}._0.{f.name}"))
            for f in fields
        ),
        Field(f"n{name}", "ROOT::RNTupleCardinality<std::uint32_t>", shows=(source, source)),
    ]


@dataclass(frozen=True)
class Plan:
    path: Path
    fields: Sequence[Field]
    entries: int
    name: str = "Events"
    first_id: int = 0
    seed: int = 0
    cluster_ends: Sequence[int] = ()
    compression: int = 505
    page_bytes: int = 256
    checksums: bool = True

    def words(self) -> Iterator[object]:
        folder, _, name = self.name.rpartition("/")
        yield from ("rntuple", self.path, folder, name, self.first_id, self.seed + self.first_id)
        yield from (self.compression, self.page_bytes, int(self.checksums))
        filled = 0
        for stop in sorted({0, self.entries, *self.cluster_ends, *self._additions()}):
            if stop:
                yield from ("fill", stop - filled)
            if stop in self.cluster_ends:
                yield "cluster"
            for field in self.fields:
                yield from field.addition() if field.added_at == stop else ()
            if not stop:
                yield "start"
            filled = stop
        yield "end"

    def _additions(self) -> set[int]:
        return {field.added_at for field in self.fields}


def _run(macro: str, words: Iterable[object]) -> str:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "words"
        path.write_text(" ".join(f'"{word}"' for word in words))
        return run_macro(macro, path)


def write(plans: Iterable[Plan]) -> None:
    """Plans with one path go into one file."""
    _run("write_rntuples", (word for plan in plans for word in plan.words()))


def read_by_root(places: Iterable[Place]) -> dict[Place, Fields]:
    """A type is all that the field declares, and a value is a digest."""
    places = list(places)
    printed = _run("read_rntuples", (word for place in places for word in place))
    return {
        place: {name: tuple(field) for name, field in json.loads(line).items()}
        for place, line in zip(places, printed.splitlines(), strict=True)
    }


def arrays_of(path: Path, name: str = "Events") -> ak.Array:
    with uproot.open(path, handler=uproot.MemmapSource) as file:
        return file[name].arrays()


def read_by_uproot(path: Path, name: str = "Events") -> Fields:
    """A value is its text, so that a NaN equals itself and the two zeros differ."""
    arrays = arrays_of(path, name)
    return {
        field: (str(arrays[field].type.content), [repr(value) for value in arrays[field].to_list()])
        for field in arrays.fields
    }


def entries_of(fields: Fields, entries: Sequence[int]) -> Fields:
    return {name: (type_, [values[i] for i in entries]) for name, (type_, values) in fields.items()}


def joined(parts: Sequence[Fields]) -> Fields:
    return {
        name: (type_, [value for part in parts for value in part[name][1]])
        for name, (type_, _) in parts[0].items()
    }


def assert_same(found: Fields, expected: Fields) -> None:
    """Field by field, as pytest takes minutes to explain a difference between two whole files."""
    assert sorted(found) == sorted(expected)
    for name, (type_, values) in expected.items():
        assert found[name][0] == type_, name
        assert len(found[name][1]) == len(values), name
        for entry, (ours, theirs) in enumerate(zip(found[name][1], values, strict=True)):
            assert ours == theirs, (name, entry)
