"""The NanoAOD skim: a cut on MET_pt, with every column kept."""

import json
from functools import partial
from itertools import pairwise
from pathlib import Path

import awkward as ak
import numpy as np
import uproot

from benchmarks import toolchain
from benchmarks.case import HEPHERD, Case, Contender, Setting, Stages, Target, WrongOutputError
from benchmarks.nanoaod import grown_nanoaod

THREADED_SNAPSHOT = "RDataFrame, implicit threads"
SERIAL_SNAPSHOT = "RDataFrame, serial"
COPY_TREE = "CopyTree processes + hadd"

_OUTPUT = "skim.root"
_CHECKED = ["event", "MET_pt", "nJet", "Jet_pt", "Muon_charge", "Electron_convVeto", "GenPart_eta"]


def skim_case(kept: float, level: int, targets: list[Target]) -> Case:
    return Case(f"{kept:.0%} kept, zstd:{level}", partial(_contenders, kept, level), targets)


def _contenders(kept: float, level: int, setting: Setting) -> list[Contender]:
    source = grown_nanoaod(setting.events)
    with uproot.open(source) as file:
        tree = file["Events"]
        columns, branches = tree.arrays(_CHECKED), set(tree.keys())
        clusters = tree.common_entry_offsets()
    # A value that occurs in the file is exact as float and as double, so all tools cut alike.
    min_met = float(np.quantile(columns["MET_pt"].to_numpy(), 1 - kept, method="lower"))
    cut = f"MET_pt > {min_met}"
    in_order = partial(verify_skim, columns[columns["MET_pt"] > min_met], branches, level)
    any_order = partial(in_order, ordered=False)

    def snapshot(threads: int) -> Stages:
        arguments = map(str, (source, _OUTPUT, min_met, level, threads))
        return [[[toolchain.program("snapshot"), *arguments]]]

    copy_tree = _copy_tree(source, cut, level, clusters, setting.cores)
    return [
        Contender(HEPHERD, _hepherd(source, cut, level, setting.cores), f"out/{_OUTPUT}", in_order),
        Contender(THREADED_SNAPSHOT, snapshot(setting.cores), _OUTPUT, any_order),
        Contender(COPY_TREE, copy_tree, _OUTPUT, in_order),
        Contender(SERIAL_SNAPSHOT, snapshot(0), _OUTPUT, in_order, timed=False),
    ]


def _hepherd(source: Path, cut: str, level: int, cores: int) -> Stages:
    job = {
        "input": {"files": [str(source)]},
        "steps": [{"filter": cut}],
        "streams": {Path(_OUTPUT).stem: {"compression": f"zstd:{level}"}},
    }
    path = toolchain.WORK / "skim.json"
    path.write_text(json.dumps(job))
    return [[[toolchain.HEPHERD, "run", path, "--out", "out", "--workers", str(cores)]]]


def _copy_tree(source: Path, cut: str, level: int, clusters: list[int], cores: int) -> Stages:
    """Parts end at clusters, so nothing is unzipped twice; with `-ff` hadd only copies baskets."""
    bounds = sorted({clusters[(len(clusters) - 1) * part // cores] for part in range(cores + 1)})
    parts = {f"part{first}.root": (first, end - first) for first, end in pairwise(bounds)}
    copies = [
        [toolchain.program("copy_tree"), *map(str, (source, part, cut, level, *entries))]
        for part, entries in parts.items()
    ]
    return [copies, [[toolchain.TOOLS / "hadd", "-ff", _OUTPUT, *parts]]]


def verify_skim(
    expected: ak.Array, branches: set[str], level: int, output: Path, *, ordered: bool = True
) -> None:
    """Raises unless `output` has every branch, at that zstd level, and just the expected events."""
    with uproot.open(output) as file:
        tree = file["Events"]
        if differing := branches ^ set(tree.keys()):
            raise WrongOutputError(f"branches lost or added: {sorted(differing)[:5]}")
        if tree.num_entries != len(expected):
            raise WrongOutputError(f"{tree.num_entries} events, not {len(expected)}")
        if file.file.compression != uproot.ZSTD(level):
            raise WrongOutputError(f"compressed with {file.file.compression}, not zstd:{level}")
        written = tree.arrays(expected.fields)
    if not ordered:
        written = written[np.argsort(written["event"].to_numpy())]
    for column in expected.fields:
        if not ak.array_equal(written[column], expected[column], equal_nan=True):
            raise WrongOutputError(f"{column} differs from the input under the cut")
