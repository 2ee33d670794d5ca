"""Which events a job reads, from which trees, however the files are laid out."""

import awkward as ak
import numpy as np
import pytest
import uproot

from runtime.command import job_on
from runtime.table import Table, cluster_bounds

ENTRY = {"define": {"entry": "entry_"}}


def _write(path, trees):
    path.parent.mkdir(exist_ok=True)
    with uproot.recreate(path) as file:
        for name, ids in trees.items():
            tree = file.mktree(name, {"id": "int64"})
            if len(ids):
                tree.extend({"id": np.array(ids, np.int64)})
    return path


@pytest.mark.parametrize(
    ("layout", "workers"),
    [
        ("clustered", 0),
        ("clustered", 3),
        ("unclustered", 3),
        ("unflushed", 3),
    ],
)
def test_every_type_and_shape_survives_a_skim(command, inputs, layout, workers):
    path = inputs / f"{layout}.root"
    source = Table.read(path)
    cut = {"filter": "id % 3 != 1 && (id < 700 || id > 1900)"}
    skim = Table.read(command.run(job_on(path, cut), workers).out / "all.root")
    ids = source["id"]
    assert skim.differences(source.rows((ids % 3 != 1) & ((ids < 700) | (ids > 1900)))) == []


def test_the_awkward_inputs_are_as_awkward_as_meant(inputs, sample_file):
    assert cluster_bounds(sample_file) == list(range(0, 30_001, 1000))
    with uproot.open(inputs / "clustered.root") as file:
        assert len({tuple(branch.entry_offsets) for branch in file["Events"].branches}) > 20
    with uproot.open(inputs / "unflushed.root") as file:
        assert file["Events"]["counted_F"].embedded_baskets


@pytest.mark.parametrize("layout", ["clustered", "unflushed"])
def test_expressions_see_every_type_with_its_own_values(command, inputs, layout):
    path = inputs / f"{layout}.root"
    source = Table.read(path)
    names = [f"{shape}_{code}" for shape in ("scalar", "counted") for code in "OBbSsIiLlGgFD"]
    fixed = [f"fixed_{code}" for code in "OsID"]
    copies = {f"copy_{name}": name for name in names} | {f"last_{n}": f"{n}[2]" for n in fixed}
    job = job_on(path, {"filter": "id % 2 == 0"}, {"define": copies})
    written = Table.read(command.run(job).out / "all.root")
    expected = source.rows(slice(None, None, 2))
    for name in names:
        copy, original = written.columns[f"copy_{name}"], expected.columns[name]
        assert (copy.type_name, copy.lengths()) == (original.type_name, original.lengths()), name
        assert copy.raw() == original.raw(), name
    for name in fixed:
        np.testing.assert_array_equal(written[f"last_{name}"], expected[name][:, 2])


def test_a_list_keeps_its_order_and_each_glob_is_sorted(command, tmp_path):
    for name, ids in {"b": [3, 4], "c": [], "a": [1, 2], "d": range(5, 900)}.items():
        _write(tmp_path / "données brutes" / f"{name}.root", {"Events": ids})
    _write(tmp_path / "z.root", {"Events": [0]})
    files = ["z.root", "données brutes/*.root", "z.root"]
    outcome = command.run(job_on(0, ENTRY, input={"files": files}), workers=4)
    written = Table.read(outcome.out / "all.root")
    assert written["id"].tolist() == [*range(900), 0]
    assert written["entry"].tolist() == list(range(901))


def test_arrays_may_be_longer_in_a_later_file(command, tmp_path):
    rows = {"a": [[1.0, 2.0], []], "b": [list(map(float, range(500))), [7.0]]}
    for name, values in rows.items():
        with uproot.recreate(tmp_path / f"{name}.root") as file:
            file.mktree("Events", {"v": "var * float64"}).extend({"v": ak.Array(values)})
    outcome = command.run(job_on(tmp_path / "*.root", {"define": {"total": "Sum(v)"}}))
    with uproot.open(outcome.out / "all.root") as file:
        assert file["Events"]["v"].array().tolist() == rows["a"] + rows["b"]
        assert file["Events"]["total"].array().tolist() == [3, 0, sum(range(500)), 7]
        # ROOT sizes its read buffer from this, and cuts longer arrays short.
        assert file["Events"]["v"].count_leaf.member("fMaximum") >= 500


@pytest.mark.parametrize(
    ("trees", "asked", "chosen"),
    [
        (["only"], None, "only"),
        (["Runs", "Events", "Other"], None, "Events"),
        (["Events", "Other"], "Other", "Other"),
        (["Events", "one/two/tree"], "one/two/tree", "one/two/tree"),
        (["folder/only"], None, "folder/only"),
    ],
)
def test_the_chosen_tree_keeps_its_path_and_name(command, tmp_path, trees, asked, chosen):
    path = _write(tmp_path / "in.root", {name: [index] for index, name in enumerate(trees)})
    outcome = command.run(job_on(path, input={"files": [str(path)], "tree": asked}))
    assert Table.read(outcome.out / "all.root", chosen)["id"].tolist() == [trees.index(chosen)]


@pytest.mark.parametrize("limit", [0, 1234, 31_500, 10**9])
def test_max_events_counts_events_read_across_files(command, sample_file, sample, limit):
    where = {"files": [str(sample_file)] * 2, "max_events": limit}
    outcome = command.run(job_on(sample_file, {"filter": "flag"}, input=where))
    read = np.tile(sample["id"], 2)[:limit]
    expected = sample.rows(read[sample["flag"][read]])
    assert Table.read(outcome.out / "all.root").differences(expected) == []
    assert outcome.report["events"]["read"] == len(read)


@pytest.mark.parametrize("events", [0, 1, 10_001])
def test_empty_events_are_numbered_from_zero(command, events):
    outcome = command.run(job_on(events, ENTRY), workers=3)
    assert Table.read(outcome.out / "all.root")["entry"].tolist() == list(range(events))


def test_large_integers_stay_apart_in_a_cut(command, tmp_path):
    path = _write(tmp_path / "in.root", {"Events": [2**60, 2**60 + 1]})
    outcome = command.run(job_on(path, {"filter": f"id == {2**60 + 1}"}))
    assert Table.read(outcome.out / "all.root")["id"].tolist() == [2**60 + 1]
