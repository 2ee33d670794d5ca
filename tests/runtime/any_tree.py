"""Compares trees with any kind of branch, by ROOT and by uproot."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import awkward as ak
import numpy as np
import uproot

from runtime.root_program import run_macro

# For bitsets, which neither ROOT nor uproot can read without a dictionary.
_BYTES = uproot.AsJagged(uproot.AsDtype("u1"))


class Skim(NamedTuple):
    """`output` should be the entries `rows` of `source`."""

    source: Path
    tree: str
    rows: np.ndarray
    output: Path
    fragile: str = ""  # matches the branches of which ROOT is to read only numeric members


def assert_root_agrees(skims: Sequence[Skim], folder: Path, library: Path | None = None) -> None:
    requests = folder / "requests.txt"
    with requests.open("w") as lines:
        for source, tree, rows, output, fragile in skims:
            print(source, tree, " ".join(map(str, rows)), fragile, sep="\n", file=lines)
            print(output, tree, "all", fragile, sep="\n", file=lines)
    found = run_macro("digest_trees", requests, library=library).split("\f")[1:]
    for skim, expected, written in zip(skims, found[::2], found[1::2], strict=True):
        assert written.splitlines() == expected.splitlines(), skim.output


def assert_uproot_agrees(skim: Skim) -> list[str]:
    """Returns the branches that uproot cannot read in the source either."""
    unreadable = []
    with _opened(skim.source) as source, _opened(skim.output) as output:
        ours, theirs = output[skim.tree], source[skim.tree]
        assert (ours.title, ours.num_entries) == (theirs.title, len(skim.rows))
        assert ours.keys() == theirs.keys()
        for written, original in zip(ours.values(), theirs.values(), strict=True):
            assert (written.typename, written.title) == (original.typename, original.title)
            if isinstance(original.interpretation, uproot.AsGrouped):
                continue
            form = _BYTES if "bitset" in original.typename else None
            try:
                expected = _buffers(original.array(form)[skim.rows])
            except Exception:  # it has no one error for that
                unreadable.append(original.name)
            else:
                assert _buffers(written.array(form)) == expected, original.name
    return unreadable


def _opened(path: Path) -> Any:
    return uproot.open(path, handler=uproot.MemmapSource, array_cache=None)


def _buffers(values: ak.Array) -> list[bytes]:
    """Unlike numbers, bytes tell -0.0 from 0.0 and find a NaN equal to itself."""
    *_, buffers = ak.to_buffers(ak.to_packed(values))
    return [buffer.tobytes() for buffer in buffers.values()]
