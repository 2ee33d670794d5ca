"""Each output says where it came from."""

import zlib

import pytest

from hepherd import __version__
from runtime.command import job_on_files
from runtime.results import provenance, results

STEPS = [
    {"filter": "nJet >= 2", "name": "two jets"},
    {"define": {"u": "rng_.uniform()"}},
    {"histogram": {"name": "u", "value": "u", "bins": [10, 0, 1]}},
]


@pytest.fixture(scope="module")
def outcome(module_command, sample_file):
    job = job_on_files([sample_file] * 2, *STEPS) | {"seed": 2**40 + 1, "name": "données"}
    return module_command.run(job | {"streams": {"all": {}, "none": {"filter": "false"}}})


@pytest.mark.parametrize("name", ["all.root", "none.root", "histograms.root"])
def test_each_output_records_job_version_inputs_seed_and_cut_flow(
    outcome, sample_file, sample, name
):
    books = provenance(outcome.out / name)
    assert (books["version"], books["hepherd_version"]) == (1, __version__)
    assert (books["job"]["name"], books["seed"]) == ("données", 2**40 + 1)
    inputs = [(source["file"], source["entries"]) for source in books["inputs"]]
    assert inputs == [(str(sample_file), 30_000)] * 2
    assert books["cutflow"] == [{"name": "two jets", "passed": 2 * (sample["nJet"] >= 2).sum()}]
    assert (books["skipped_events"], books["skipped_inputs"]) == ([], [])


def test_the_recorded_job_runs_again_to_the_same_result(command, outcome):
    assert results(command.run(provenance(outcome.out / "all.root")["job"])) == results(outcome)


def test_the_report_gives_the_size_and_checksum_of_the_histograms(outcome):
    content, said = (outcome.out / "histograms.root").read_bytes(), outcome.report["histograms"]
    assert (said["bytes"], said["adler32"]) == (len(content), f"{zlib.adler32(content):08x}")
