"""What a job says about itself: `report.json` and the terminal."""

import json
import re
import zlib

import pytest

from runtime.command import job_on

STEPS = [
    {"filter": "nJet >= 2", "name": "two jets"},
    {"define": {"second": "Jet_pt[1]"}},
    {"filter": "Jet_pt[nMuon % 2] > 40"},
    {"filter": "flag", "name": "[bold]flagged[/x]"},
    {"histogram": {"name": "second", "value": "second", "bins": [10, 0, 100]}},
]
STREAMS = {"all": {}, "high": {"filter": "x > 0.5", "compression": "none"}}


@pytest.fixture(scope="module")
def outcome(module_command, sample_file):
    return module_command.run(job_on(sample_file, *STEPS, streams=STREAMS), workers=3)


@pytest.fixture(scope="module")
def passing(sample):
    """The events after each filter, by the filter's name."""
    jets = sample.rows(sample["nJet"] >= 2)
    hard = jets.rows([pt[n % 2] > 40 for pt, n in zip(jets["Jet_pt"], jets["nMuon"], strict=True)])
    return {"two jets": jets, STEPS[2]["filter"]: hard, STEPS[3]["name"]: hard.rows(hard["flag"])}


def test_the_report_accounts_for_every_event(outcome):
    report = outcome.report
    assert (report["version"], report["status"], report.get("error")) == (1, "succeeded", None)
    assert [report["events"][key] for key in ("read", "resumed", "skipped")] == [30_000, 0, []]
    assert len(report["workers"]) == 3
    assert sum(worker["events"] for worker in report["workers"]) == 30_000


def test_the_cut_flow_counts_what_passed_each_filter(outcome, passing):
    cutflow = [(cut["name"], cut["passed"]) for cut in outcome.report["cutflow"]]
    assert cutflow == [(name, len(events["id"])) for name, events in passing.items()]


def test_the_report_describes_each_file_as_it_is_on_disk(outcome, passing):
    x = passing[STEPS[3]["name"]]["x"]
    for name, events in {"all": len(x), "high": (x > 0.5).sum()}.items():
        content = (outcome.out / f"{name}.root").read_bytes()
        stream = outcome.report["streams"][name]
        [file] = stream["files"]
        assert stream["events"] == file["events"] == events
        assert (file["path"], file["bytes"]) == (f"{name}.root", len(content))
        assert file["adler32"] == f"{zlib.adler32(content):08x}"


def test_even_a_short_job_reports_cpu_and_memory(outcome):
    workers = outcome.report["workers"]
    assert 10e6 < outcome.report["memory"]["peak_pss_bytes"] < 4e9
    assert sum(worker["cpu_seconds"] for worker in workers) > 0
    for worker in workers:
        assert 0 < worker["peak_private_bytes"] < worker["peak_shared_bytes"]


def test_the_folder_holds_only_outputs_the_report_and_logs(outcome):
    names = {path.name for path in outcome.out.iterdir() if "log" not in path.name}
    assert names == {"all.root", "high.root", "histograms.root", "report.json"}


def test_the_summary_shows_the_cut_flow_and_the_files(outcome, passing):
    lines = outcome.stdout.replace(",", "").splitlines()
    for name, events in passing.items():
        [line] = [line for line in lines if name in line]
        assert re.search(rf"\b{len(events['id'])}\b", line)
    assert "all.root" in outcome.stdout
    assert "high.root" in outcome.stdout


def test_output_that_is_not_a_terminal_has_no_control_codes(outcome):
    assert "\x1b" not in outcome.stdout + outcome.stderr


def test_json_prints_the_report_and_nothing_else(command):
    noisy = {"define": {"one": 'printf("noise\\n"); fflush(stdout); return 1;'}}
    outcome = command.attempt(job_on(3, noisy), "--json")
    assert json.loads(outcome.stdout) == outcome.report
    assert outcome.report["events"]["read"] == 3
