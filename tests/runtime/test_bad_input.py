"""A wrong job gets exit code 2 and one short message with the place, and nothing is written."""

import numpy as np
import pytest
import uproot

INPUT = "input: {files: [sample.root]}\n"
STREAM = "streams: {all: {}}\n"


def _steps(*steps):
    return f"{INPUT}{STREAM}steps:\n" + "".join(f"  - {step}\n" for step in steps)


def _stream(settings):
    return f"{INPUT}streams: {{lite: {{{settings}}}}}"


def _input(settings):
    return f"{STREAM}input: {{{settings}}}"


# The job file, then what its message must hold.
BAD_JOBS = {
    "unknown key": (f"{INPUT}{STREAM}execution: {{wokers: 2}}", "execution.wokers", "'workers'"),
    "wrong type": (_input("files: [sample.root], max_events: many"), "input.max_events", "many"),
    "bad syntax": (f"{INPUT}streams: {{all: \n", "line "),
    "missing file": (_input("files: [sample.root, sampel.root]"), "files[1]", "'sample.root'"),
    "glob without match": (_input("files: ['sampel*.root']"), "input.files[0]", "sampel*.root"),
    "not a ROOT file": (_input("files: [sample.root, job.yaml]"), "input.files", "job.yaml"),
    "empty file": (_input("files: [empty.root]"), "input.files", "empty.root"),
    "unknown tree": (_input("files: [sample.root], tree: Evnts"), "input.tree", "'Events'"),
    "no default tree": (_input("files: [two.root]"), "input.tree", "alpha", "beta"),
    "later file lacks the tree": (_input("files: [sample.root, two.root]"), "two.root", "Events"),
    "later file lacks a column": (_input("files: [sample.root, ids.root]"), "ids.root", "'x'"),
    "later file has another type": (_input("files: [ids.root, real.root]"), "real.root", "'id'"),
    "unknown column in filter": (
        _steps("filter: flag", "filter: nJets > 1"),
        "steps[1].filter",
        "'nJet'",
    ),
    "unknown column in define": (
        _steps("define: {y: Sum(jet_pt)}"),
        "steps[0].define.y",
        "'Jet_pt'",
    ),
    "unknown column in histogram": (
        _steps("histogram: {name: h, value: x, weight: wieght, bins: [1, 0, 1]}"),
        "steps[0].histogram.weight",
        "'weight'",
    ),
    "misspelt defined column": (
        _steps("define: {mass: x}", "filter: masss > 1"),
        "steps[1].filter",
        "'mass'",
    ),
    "column of the same define": (_steps("define: {aa: x, bb: aa}"), "steps[0].define.bb", "'aa'"),
    "unknown column in stream": (_stream("filter: flagg"), "streams.lite.filter", "'flag'"),
    "unknown column to keep": (_stream("keep: [id, Jet_ptt]"), "streams.lite.keep", "'Jet_pt'"),
    "no column left": (_stream("drop: ['*']"), "streams.lite"),
    "unfinished expression": (_steps("filter: x >"), "steps[0].filter"),
    "unbalanced bracket": (_steps("filter: (x > 1", "filter: flag"), "steps[0].filter"),
    "unbalanced brace": (_steps("filter: 'if (flag) { return true;'"), "steps[0].filter"),
    "unknown function": (_steps("filter: Summ(Jet_pt) > 1"), "steps[0].filter", "Summ"),
    "no such overload": (_steps("define: {m: InvariantMass(x)}"), "steps[0].define.m"),
    "error inside a template": (
        _steps("define: {m: 'Jet_pt + std::string()'}"),
        "steps[0].define.m",
    ),
    "undefined symbol": (_steps("filter: bool nowhere(); return nowhere();"), "steps[0].filter"),
    "assignment for comparison": (_steps("filter: nJet = 2"), "steps[0].filter"),
    "array as filter": (_steps("filter: Jet_pt > 30"), "steps[0].filter", "Any"),
    "object as written column": (
        _steps("define: {p: 'ROOT::Math::PtEtaPhiMVector()'}"),
        "streams.all",
        "'_p'",
    ),
    "array replaces scalar": (_steps("define: {x: Jet_pt}"), "steps[0].define.x"),
    "two drawing steps with one name": (
        _steps("filter: rng_.uniform() < 0.5", "filter: rng_.uniform() < 0.5"),
        "steps[1]",
        "name",
    ),
}


@pytest.fixture
def files(sample_file, tmp_path):
    (tmp_path / "sample.root").symlink_to(sample_file)
    (tmp_path / "empty.root").touch()
    for name, trees, dtype in [
        ("two", ["alpha", "beta"], np.int64),
        ("ids", ["Events"], np.int64),
        ("real", ["Events"], np.float64),
    ]:
        with uproot.recreate(tmp_path / f"{name}.root") as file:
            for tree in trees:
                file.mktree(tree, {"id": dtype}).extend({"id": np.arange(3, dtype=dtype)})


def _assert_refused(outcome, *said):
    assert (outcome.exit_code, outcome.stdout) == (2, ""), outcome.stderr
    assert outcome.stderr.startswith("error: ")
    assert outcome.stderr.count("error: ") == 1
    assert len(outcome.stderr.splitlines()) <= 5
    assert len(outcome.stderr) < 800
    assert [noise for noise in ("Traceback", "input_line_") if noise in outcome.stderr] == []
    assert [words for words in said if words not in outcome.stderr] == [], outcome.stderr
    assert not outcome.out.exists()


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize("case", BAD_JOBS)
def test_a_bad_job_gets_one_message(command, case):
    job, *said = BAD_JOBS[case]
    _assert_refused(command.attempt(job), *said)


def test_a_missing_job_file_is_offered_the_nearest(command):
    misspelt = command.job_file(INPUT).with_name("jbo.yaml")
    _assert_refused(command.call("run", misspelt, "--out", "out"), "jbo.yaml", "'job.yaml'")


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize("name", ["absent.root", "empty.root"])
def test_inspect_refuses_a_file_that_it_cannot_read(command, tmp_path, name):
    _assert_refused(command.call("inspect", tmp_path / name), name)


@pytest.mark.usefixtures("files")
def test_a_negative_worker_count_is_a_bad_call(command):
    outcome = command.attempt(INPUT + STREAM, "--workers", "-1")
    assert outcome.exit_code == 2
    assert "--workers" in outcome.stderr
    assert not outcome.out.exists()
