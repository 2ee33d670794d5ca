"""`max_file_size` cuts a stream into files that each stand alone."""

import zlib

import pytest

from runtime.command import job_on
from runtime.results import provenance, results
from runtime.table import Table

LIMIT_BYTES = 300_000
STREAMS = {
    "packed": {"max_file_size": "300 kB"},
    "plain": {"max_file_size": "3e5", "compression": "none"},
    "whole": {},
}


@pytest.fixture(scope="module")
def outcome(module_command, sample_file):
    return module_command.run(job_on(sample_file, streams=STREAMS), workers=3)


@pytest.mark.parametrize("stream", ["packed", "plain"])
def test_the_files_are_within_the_limit_and_together_hold_every_event(outcome, sample, stream):
    listed = outcome.report["streams"][stream]["files"]
    names = [f"{stream}.{number}.root" for number in range(len(listed))]
    assert [file["path"] for file in listed] == names
    assert {path.name for path in outcome.out.glob(f"{stream}*")} == set(names)
    tables = [Table.read(outcome.out / name) for name in names]
    assert Table.joined(tables).differences(sample) == []
    for file, table in zip(listed, tables, strict=True):
        content = (outcome.out / file["path"]).read_bytes()
        assert file["bytes"] == len(content) <= LIMIT_BYTES
        assert file["adler32"] == f"{zlib.adler32(content):08x}"
        assert file["events"] == len(table["id"]) > 0
        assert provenance(outcome.out / file["path"])["seed"] == 1
    assert min(file["bytes"] for file in listed[:-1]) > LIMIT_BYTES / 3


def test_the_files_end_at_the_same_events_whatever_the_workers(command, outcome, sample_file):
    assert results(command.run(job_on(sample_file, streams=STREAMS), 0)) == results(outcome)


def test_a_limit_too_small_for_the_header_is_refused(command, sample_file):
    job = job_on(sample_file, streams={"tiny": {"max_file_size": "1kB"}})
    assert "streams.tiny.max_file_size" in command.refusal(job)


def test_an_event_larger_than_the_limit_gives_no_file_over_it(command):
    streams = {"all": {"max_file_size": "100kB", "compression": "none"}}
    outcome = command.attempt(job_on(3, {"define": {"v": "ROOT::RVecD(50000)"}}, streams=streams))
    assert outcome.exit_code == 1
    assert "max_file_size" in outcome.stderr
    assert list(outcome.out.glob("*.root")) == []
