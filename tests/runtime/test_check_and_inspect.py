"""`check` and `inspect` answer without processing an event."""

import json
import re

from runtime.command import job_on


def test_check_compiles_a_job_and_runs_none_of_it(command, sample_file, tmp_path):
    mark = tmp_path / "ran"
    step = {"filter": f'fclose(fopen("{mark}", "w")); return x > 0.5;'}
    job = job_on(sample_file, step, input={"files": [str(sample_file)], "max_events": 3})
    outcome = command.call("check", command.job_file(job))
    assert (outcome.exit_code, outcome.stderr) == (0, "")
    assert not mark.exists()
    command.run(job)
    assert mark.exists()


def test_check_counts_the_events_of_all_files(command, sample_file):
    job = command.job_file(job_on(sample_file, input={"files": [str(sample_file)] * 2}))
    assert json.loads(command.call("check", job, "--json").stdout)["events"] == 60_000


def test_check_refuses_what_run_refuses_in_the_same_words(command, sample_file):
    job = job_on(sample_file, {"filter": "nJets > 1"})
    checked = command.call("check", command.job_file(job))
    assert checked.exit_code == 2
    assert "'nJet'" in checked.stderr
    assert checked.stderr == command.attempt(job).stderr


def test_inspect_shows_format_trees_entries_and_typed_columns(command, sample_file, sample):
    outcome = command.call("inspect", sample_file)
    assert outcome.exit_code == 0
    assert re.search("ttree", outcome.stdout, re.IGNORECASE)
    assert re.search(r"Events.*\b30,?000\b", outcome.stdout)
    assert set(sample.columns) <= set(re.findall(r"\w+", outcome.stdout))
    assert re.search(r"\bweight\b.*(double|float64)", outcome.stdout, re.IGNORECASE)
    assert re.search(r"\bJet_pt\b.*float", outcome.stdout, re.IGNORECASE)


def test_inspect_lists_every_tree_of_a_real_file(command, data):
    trees = json.loads(command.call("inspect", data / "nano_dy.root", "--json").stdout)["trees"]
    assert {tree["name"]: tree["entries"] for tree in trees} == {"Events": 40, "Runs": 1}
    assert max(len(tree["columns"]) for tree in trees) == 1499


def test_a_format_is_known_by_content_not_by_name(command, sample_file, tmp_path):
    (tmp_path / "events.dat").symlink_to(sample_file)
    assert "Jet_pt" in command.call("inspect", tmp_path / "events.dat").stdout
