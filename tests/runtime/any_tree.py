"""Compares trees with any kind of branch, by ROOT and by uproot."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import awkward as ak
import numpy as np
import uproot

from runtime.root_program import run_macro


class Skim(NamedTuple):
    """`output` should be the entries `rows` of `source`."""

    source: Path
    tree: str
    rows: np.ndarray
    output: Path
    unreadable_by_root: str = ""  # globs of branches, even in the source


def assert_root_agrees(skims: Sequence[Skim], folder: Path, library: Path | None = None) -> None:
    requests = folder / "requests.txt"
    with requests.open("w") as lines:
        for source, tree, rows, output, globs in skims:
            print(source, tree, " ".join(map(str, rows)), globs, sep="\n", file=lines)
            print(output, tree, "all", globs, sep="\n", file=lines)
    found = run_macro("digest_trees", requests, library=library).split("== ")[1:]
    for skim, expected, written in zip(skims, found[::2], found[1::2], strict=True):
        assert written.splitlines() == expected.splitlines(), skim.output


def assert_uproot_agrees(skim: Skim) -> list[str]:
    """What uproot cannot interpret in the source either is compared as bytes, and named."""
    unreadable = []
    with _opened(skim.source) as source, _opened(skim.output) as output:
        ours, theirs = output[skim.tree], source[skim.tree]
        assert (ours.title, ours.num_entries) == (theirs.title, len(skim.rows))
        assert ours.keys() == theirs.keys()
        for written, original in zip(ours.values(), theirs.values(), strict=True):
            assert (written.typename, written.title) == (original.typename, original.title)
            if isinstance(original.interpretation, uproot.AsGrouped):
                continue
            try:
                form, expected = None, original.array()
            except (ValueError, NotImplementedError, uproot.DeserializationError):
                unreadable.append(original.name)
                form = uproot.AsJagged(uproot.AsDtype("u1"))
                expected = original.array(form)
            assert _buffers(written.array(form)) == _buffers(expected[skim.rows]), original.name
    return unreadable


def _opened(path: Path) -> Any:
    return uproot.open(path, handler=uproot.MemmapSource, array_cache=None)


def _buffers(values: ak.Array) -> list[bytes]:
    """Unlike numbers, bytes tell -0.0 from 0.0 and find a NaN equal to itself."""
    *_, buffers = ak.to_buffers(ak.to_packed(values))
    return [buffer.tobytes() for buffer in buffers.values()]
