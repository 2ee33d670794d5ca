"""Where results could be quietly wrong, the job is right, refuses, or warns."""

import json
import shutil

import numpy as np
import pytest
import uproot

from runtime.command import job_on
from runtime.root_program import run_program
from runtime.table import Table


def _write(path, columns, **others):
    with uproot.recreate(path) as file:
        file.mktree("Events", {name: values.dtype for name, values in columns.items()})
        file["Events"].extend(columns)
        file.update(others)
    return path


def test_values_at_bin_edges_fall_as_root_puts_them(command):
    axes = {"a": ("entry_ / 10. - 3", [30, -3, 3]), "b": ("entry_ * 0.01", [100, 0, 1])}
    steps = [{"histogram": {"name": n, "value": v, "bins": b}} for n, (v, b) in axes.items()]
    ours = uproot.open(command.run(job_on(120, *steps, streams={})).out / "histograms.root")
    fill = '{{TH1D h("", "", {}, {}, {}); for (int entry_ = 0; entry_ < 120; ++entry_) h.Fill({});'
    show = 'for (int i = 0; i < h.GetNcells(); ++i) printf("%g ", h[i]); puts("");}'
    code = "".join(fill.format(*bins, value) + show for value, bins in axes.values())
    printed = run_program("root", "-l", "-b", "-q", "-e", code).strip().splitlines()
    for name, line in zip(axes, printed, strict=True):
        assert ours[name].values(flow=True).tolist() == [float(count) for count in line.split()]


@pytest.mark.parametrize("expression", ["gRandom->Rndm()", "std::rand()"])
def test_a_generator_that_workers_would_repeat_is_refused(command, expression):
    assert "rng_" in command.refusal(job_on(5, {"define": {"x": expression}}))


def test_a_replacement_that_loses_fractions_warns(command):
    steps = [{"define": {"w": "1", "v": "1"}}, {"define": {"w": "w * 0.5", "v": "int(v * 0.5)"}}]
    [warning] = command.run(job_on(5, *steps)).report["warnings"]
    assert warning.startswith("steps[1].define.w: 'w' stays int32")


def test_an_input_column_that_starts_with_an_underscore_stays_when_replaced(command, tmp_path):
    path = _write(tmp_path / "in.root", {"_w": np.arange(3.0)})
    out = command.run(job_on(path, {"define": {"_w": "_w * 2"}})).out
    assert Table.read(out / "all.root")["_w"].tolist() == [0, 2, 4]


def test_a_local_variable_does_not_become_a_missing_column(command, tmp_path):
    path = _write(tmp_path / "in.root", {"x": np.arange(3.0)})
    where = {"files": [str(path)], "missing_columns": {"Jet_*": 0}}
    job = job_on(path, {"filter": "auto Jet_tmp = x; return Jet_tmp > 0;"}, input=where)
    assert list(Table.read(command.run(job).out / "all.root").columns) == ["x"]


def test_the_newest_cycle_is_read_in_whatever_order_cycles_are_listed(command, tmp_path):
    path = _write(tmp_path / "in.root", {"x": np.arange(3.0)}, sumw=np.histogram([1], 1))
    with uproot.update(path) as file:
        file.mktree("Events", {"x": "float64"}).extend({"x": np.arange(9.0)})
        file["sumw"] = np.histogram([1, 1], 1)
    with uproot.open(command.run(job_on(path)).out / "all.root") as output:
        assert (output["Events"].num_entries, output["sumw"].values().tolist()) == (9, [2])


def test_a_file_that_is_named_twice_warns(command, sample_file):
    job = job_on(sample_file, input={"files": [str(sample_file)] * 2})
    assert "more than once" in command.run(job).stderr


def test_a_skim_of_a_skim_keeps_its_books(command, tmp_path):
    files = [str(_write(tmp_path / f"{t}.root", {"x": np.arange(3.0)}, tag=t)) for t in "AB"]
    first = command.run(job_on(0, input={"files": files, "max_events": 4}))
    second = command.run(job_on(first.out / "all.root"))
    assert second.report["side_objects"] == {"names": ["tag"], "cover_more_than_read": True}
    with uproot.open(second.out / "all.root") as file:
        assert [file["tag;1"], file["tag;2"]] == ["A", "B"]
        assert json.loads(file["hepherd.provenance;1"])["job"]["input"]["max_events"] == 4


@pytest.mark.parametrize("kind", ["tree", "histogram"])
def test_a_damaged_side_object_makes_a_bad_file(command, tmp_path, kind):
    good = _write(tmp_path / "good.root", {"x": np.arange(3.0)}, sumw=np.histogram([1], 500))
    with uproot.update(good) as file:
        file.mktree("Runs", {"sumw": "float64"}).extend({"sumw": np.ones(500)})
    with uproot.open(good) as file:
        key = file["Runs/sumw"].basket_key(0) if kind == "tree" else file.key("sumw")
    bad = shutil.copy(good, tmp_path / "bad.root")
    with bad.open("r+b") as file:
        file.seek(key.fSeekKey + key.fKeylen + 11)
        file.write(bytes(12))
    job = job_on(0, input={"files": [str(good), str(bad)]})
    assert command.attempt(job).report["error"]["code"] == "corrupt_input"
    skipping = command.run(job | {"execution": {"on_bad_file": "skip"}})
    assert [skipped["file"] for skipped in skipping.report["inputs"]["skipped"]] == [str(bad)]


@pytest.mark.parametrize("flags", [[], ["--resume"], ["--overwrite"]])
def test_files_that_only_look_like_outputs_are_left_alone(command, tmp_path, sample_file, flags):
    out = tmp_path / "mine"
    theirs = [out / "all.2018.root", out / "logs" / "worker-17.log"]
    for path in theirs:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    job = command.job_file(job_on(sample_file))
    assert command.call("run", job, "--out", out, *flags).exit_code == 0
    assert [path.read_text() for path in theirs] == ["mine", "mine"]

    notes = tmp_path / "other" / ".work" / "notes.txt"
    notes.parent.mkdir(parents=True)
    notes.write_text("mine")
    assert command.call("run", job, "--out", tmp_path / "other", *flags).exit_code == 2
    assert notes.exists()


def test_a_resume_replaces_no_file_that_came_meanwhile(command, tmp_path):
    out = tmp_path / "out"
    job = job_on(100, {"define": {"x": "RVecF(entry_ != 50).at(0)"}})
    assert command.call("run", command.job_file(job), "--out", out).exit_code == 1
    (out / "all.root").write_text("mine")
    skipping = command.job_file(job | {"execution": {"on_bad_event": "skip"}})
    assert command.call("run", skipping, "--out", out, "--resume").exit_code == 2
    assert (out / "all.root").read_text() == "mine"
