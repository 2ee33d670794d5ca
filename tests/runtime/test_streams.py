"""Each stream has its own events, columns and compression."""

import numpy as np
import pytest
import uproot

from runtime.command import job_on
from runtime.table import Table

STREAMS = {
    "everything": {},
    "high": {"filter": "doubled > 1.5"},
    "nothing": {"filter": "false"},
    "lite": {"filter": "nMuon == 2", "keep": ["id", "Jet_*", "Muon_pt"], "drop": ["Jet_ph?"]},
    "no_jets": {"drop": ["Jet_*", "nJet", "doubled", "*hard"]},
    "defined": {"keep": ["hard"]},
}
# The two letters that start each compressed block, and ROOT's number for the setting.
CODECS = {
    "zstd:1": (b"ZS", 501),
    "zstd:9": (b"ZS", 509),
    "lz4:4": (b"L4", 404),
    "zlib:6": (b"ZL", 106),
    "lzma:1": (b"XZ", 201),
    None: (b"ZS", 505),
}


@pytest.fixture(scope="module", params=["workers", "writer"])
def streams(request, module_command, sample_file):
    steps = [{"filter": "flag"}, {"define": {"doubled": "2 * x", "hard": "Jet_pt[Jet_pt > 50]"}}]
    job = job_on(sample_file, *steps, streams=STREAMS, execution={"compress_in": request.param})
    out = module_command.run(job, workers=3).out
    return {name: Table.read(out / f"{name}.root") for name in STREAMS}


@pytest.fixture(scope="module")
def flagged(sample):
    return sample.rows(sample["flag"])


def test_a_plain_stream_has_every_column_of_the_events_that_passed(streams, flagged):
    assert set(streams["everything"].columns) == {*flagged.columns, "doubled", "hard", "nhard"}
    assert streams["everything"].only(flagged.columns).differences(flagged) == []


def test_the_filter_of_a_stream_sees_defined_columns(streams, flagged):
    assert streams["high"].differences(streams["everything"].rows(flagged["x"] > 0.75)) == []
    assert streams["nothing"].differences(streams["everything"].rows(slice(0))) == []


def test_kept_arrays_bring_their_counters(streams, flagged):
    columns = ["id", "nJet", "Jet_pt", "Jet_eta", "nMuon", "Muon_pt"]
    assert streams["lite"].differences(flagged.only(columns).rows(flagged["nMuon"] == 2)) == []
    assert streams["defined"].differences(streams["everything"].only(["hard", "nhard"])) == []


def test_dropped_columns_are_left_out(streams, flagged):
    columns = [name for name in flagged.columns if "Jet" not in name]
    assert streams["no_jets"].differences(flagged.only(columns)) == []


def _first_basket(path):
    """The setting that the file records, the basket's first bytes, and whether it is compressed."""
    with uproot.open(path) as file:
        key = file["Events"]["Muon_charge"].basket_key(0)
        start = key.data_cursor.index
        setting = file.file.fCompress
    return path.read_bytes()[start : start + 2], setting, key.is_compressed


@pytest.mark.parametrize("compress_in", ["workers", "writer"])
def test_each_stream_is_compressed_as_it_asks(command, sample_file, sample, compress_in):
    names = {codec: str(codec).replace(":", "_") for codec in CODECS} | {"none": "raw"}
    streams = {name: {"compression": codec} for codec, name in names.items()}
    job = job_on(sample_file, streams=streams, execution={"compress_in": compress_in})
    out = command.run(job).out
    paths = {codec: out / f"{name}.root" for codec, name in names.items()}
    for codec, (magic, setting) in CODECS.items():
        assert _first_basket(paths[codec]) == (magic, setting, True)
    assert not _first_basket(paths["none"])[2]
    assert paths["zstd:9"].stat().st_size < paths["zstd:1"].stat().st_size
    for path in paths.values():
        assert Table.read(path).differences(sample) == []


def test_a_basket_too_large_for_one_compressed_block_reads_back(command):
    length = 5_000_000  # 20 MB; a block holds at most 16 MiB
    step = {"define": {"v": f"ROOT::RVecI({length}, int(entry_) + 1)"}}
    outcome = command.run(job_on(2, step, streams={"all": {"compression": "lz4:1"}}))
    written = Table.read(outcome.out / "all.root")
    np.testing.assert_array_equal(written.flat("v"), np.repeat([1, 2], length))
