"""A skim of a real file is that file under the cut: every column, in order, at any worker count."""

from typing import NamedTuple

import pytest

from runtime.command import job_on
from runtime.table import Table


class RealFile(NamedTuple):
    name: str
    tree: str
    column: str
    threshold: float
    passing: int


FILES = [
    RealFile("nanoAOD_2015_CMS_Open_Data_ttbar.root", "Events", "MET_pt", 31, 104),
    RealFile("nano_dy.root", "Events", "MET_pt", 25, 20),
    RealFile("nano_dy_empty.root", "Events", "run", 0, 0),
    RealFile("nano_dimuon.root", "Events", "MET_pt", 44.6, 20),
    RealFile("pfnano.root", "Events", "MET_pt", 80, 5),
    RealFile("NanoAODv5_sample.root", "Events", "MET_pt", 50, 497),
    RealFile("Run2012B_SingleMu_1000.root", "Events", "MET_pt", 26, 505),
    *(
        RealFile(f"uproot-HZZ-{codec}.root", "events", "MET_px", -0.11, 1211)
        for codec in ("zlib", "lz4", "lzma", "zstd")
    ),
]


@pytest.fixture(scope="module", params=FILES, ids=lambda file: file.name)
def file(request):
    return request.param


@pytest.fixture(scope="module")
def expected(data, file):
    source = Table.read(data / file.name, file.tree)
    return source.rows(source[file.column].astype(float) > file.threshold)


@pytest.mark.parametrize("workers", [0, 1, 2, 7])
def test_every_column_equals_the_input_under_the_cut(command, data, file, expected, workers):
    cut = {"filter": f"{file.column} > {file.threshold}"}
    outcome = command.run(job_on(data / file.name, cut), workers)
    skim = Table.read(outcome.out / "all.root", file.tree)
    assert len(skim[file.column]) == file.passing
    assert skim.differences(expected) == []


def test_a_skim_that_keeps_nothing_has_every_branch(command, data, file, expected):
    outcome = command.run(job_on(data / file.name, {"filter": f"{file.column} > 1e9"}))
    skim = Table.read(outcome.out / "all.root", file.tree)
    assert skim.differences(expected.rows(slice(0))) == []
    assert outcome.report["streams"]["all"]["events"] == 0
