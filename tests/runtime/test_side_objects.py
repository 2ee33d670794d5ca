"""Every output carries what lies beside the input's events, once for each input file."""

import shutil

import numpy as np
import pytest
import uproot

from runtime.command import job_on_files
from runtime.results import provenance
from runtime.root_program import run_program
from runtime.small_files import write_file
from runtime.table import Table

SUMS = [0.1, 20.25, 300.5]
EVENTS = [range(5000), [], range(5000, 9000)]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """The second has no events, as when an earlier skim kept none."""
    folder = tmp_path_factory.mktemp("sides")
    return [
        write_file(
            folder / f"{number}.root",
            Events={"id": np.array(ids, np.int64)},
            Runs={"genEventSumw": [total], "scales": [[total] * (number + 1)]},
            LuminosityBlocks={"luminosityBlock": [2 * number, 2 * number + 1]},
            tag=f"version {number}",
            **{"monitor/pileup": (np.array([1.0, 10.0**number]), np.array([0.0, 1, 2]))},
        )
        for number, (total, ids) in enumerate(zip(SUMS, EVENTS, strict=True))
    ]


@pytest.fixture(scope="module")
def outcome(module_command, files):
    streams = {"all": {}, "none": {"filter": "false"}, "bare": {"side_objects": False}}
    return module_command.run(job_on_files(files) | {"streams": streams}, workers=4)


def _sums(path):
    return Table.read(path, "Runs")["genEventSumw"].tolist()


def _covers_more(outcome):
    said = outcome.report["side_objects"]
    assert provenance(outcome.out / "all.root")["side_objects"] == said
    return said["cover_more_than_read"]


@pytest.mark.parametrize("stream", ["all", "none"])
@pytest.mark.parametrize("tree", ["Runs", "LuminosityBlocks"])
def test_side_trees_are_joined_in_input_order_whatever_the_cut(outcome, files, stream, tree):
    expected = Table.joined(Table.read(file, tree) for file in files)
    assert Table.read(outcome.out / f"{stream}.root", tree).differences(expected) == []


def test_histograms_are_summed_and_other_objects_copied(outcome):
    with uproot.open(outcome.out / "all.root") as file:
        assert file["monitor/pileup"].values().tolist() == [3, 111]
        assert [file[f"tag;{cycle}"] for cycle in (1, 2, 3)] == [f"version {n}" for n in range(3)]


def test_the_report_names_the_side_objects(outcome):
    names = set(outcome.report["side_objects"]["names"])
    assert names == {"Runs", "LuminosityBlocks", "tag", "monitor/pileup"}
    assert not _covers_more(outcome)


def test_a_stream_may_leave_the_side_objects_out(outcome):
    with uproot.open(outcome.out / "bare.root") as file:
        assert set(file.keys(cycle=False)) == {"Events", "hepherd.provenance"}


def test_a_skim_of_skims_and_hadd_keep_the_sums(command, outcome, tmp_path):
    skims = [outcome.out / "all.root", outcome.out / "none.root"]
    again = command.run(job_on_files(skims))
    assert _sums(again.out / "all.root") == SUMS * 2
    recorded = provenance(again.out / "all.root")["inputs"]
    assert [source["file"] for source in recorded] == [str(skim) for skim in skims]
    run_program("hadd", "-ff", tmp_path / "added.root", *skims)
    assert _sums(tmp_path / "added.root") == SUMS * 2


def test_only_the_last_cycle_counts_and_parameters_are_summed(command, inputs):
    outcome = command.run(job_on_files([inputs / "annotated.root"] * 2))
    with uproot.open(outcome.out / "all.root") as file:
        assert file["Notes"]["words"].array().tolist() == [["first"], ["first", "second"]] * 2
        assert file["generated"].member("fVal") == 42


@pytest.mark.parametrize(
    ("window", "more"),
    [({"max_events": 8999}, True), ({"first_event": 1}, True), ({"max_events": 9000}, False)],
)
def test_file_and_report_say_when_side_objects_cover_more_than_was_read(
    command, files, window, more
):
    outcome = command.run(job_on_files(files, **window))
    assert _covers_more(outcome) == more
    assert bool(outcome.report["warnings"]) == more
    assert _sums(outcome.out / "all.root") == SUMS


def test_a_skipped_event_makes_side_objects_cover_more_than_was_read(command, files):
    job = job_on_files(files, {"filter": "if (id == 77) throw 1; return true;"})
    assert _covers_more(command.run(job | {"execution": {"on_bad_event": "skip"}}))


def test_a_file_skipped_whole_adds_nothing_to_the_sums(command, files, tmp_path):
    (tmp_path / "cut.root").write_bytes(files[0].read_bytes()[:-100])
    job = job_on_files([tmp_path / "cut.root", *files[1:]])
    outcome = command.run(job | {"execution": {"on_bad_file": "skip"}})
    assert _sums(outcome.out / "all.root") == SUMS[1:]
    assert not _covers_more(outcome)


def test_a_side_tree_with_other_branches_is_kept_apart_with_a_warning(command, files, tmp_path):
    odd = write_file(tmp_path / "odd.root", Events={"id": [1]}, Runs={"genEventSumw_": [7.0]})
    outcome = command.run(job_on_files([files[0], odd, files[2], odd]))
    assert _sums(outcome.out / "all.root") == [SUMS[0], SUMS[2]]
    assert Table.read(outcome.out / "all.root", "Runs_2")["genEventSumw_"].tolist() == [7, 7]
    assert [warning for warning in outcome.report["warnings"] if "Runs_2" in warning]


def test_only_the_first_part_of_a_stream_has_the_sums(command, files):
    streams = {"all": {"max_file_size": "40kB", "compression": "none"}}
    outcome = command.run(job_on_files(files) | {"streams": streams})
    first, *others = (outcome.out / f["path"] for f in outcome.report["streams"]["all"]["files"])
    assert _sums(first) == SUMS
    assert others
    for path in others:
        assert _sums(path) == []
        with uproot.open(path) as file:
            assert "monitor/pileup" not in file


def test_a_real_file_and_its_copy_sum_to_exactly_twice(command, data, tmp_path):
    original = data / "nano_dy.root"
    copy = shutil.copyfile(original, tmp_path / "copy.root")
    outcome = command.run(job_on_files([original, copy], {"filter": "MET_pt > 25"}), workers=4)
    runs, once = Table.read(outcome.out / "all.root", "Runs"), Table.read(original, "Runs")
    assert runs["genEventSumw_"].sum() == 2 * once["genEventSumw_"].sum() != 0
    assert runs.differences(Table.joined([once, once])) == []
