"""A worker that outgrows `max_private_memory` is replaced by a fresh fork, and nothing is lost."""

import pytest

from runtime.command import job_on
from runtime.journal import Journal
from runtime.table import Table

MB = 10**6


def _run(command, journal, events, execution, **parameters):
    outcome = command.run(job_on(events, journal.probe(**parameters), execution=execution))
    written = Table.read(outcome.out / "all.root")
    assert written["entry"].tolist() == list(range(events))
    report = outcome.report
    assert (report["cutflow"][0]["passed"], report["events"]["skipped"]) == (events, [])
    assert journal.processes("build") == journal.processes("construct")
    return report["memory"]["worker_replacements"], written


@pytest.mark.parametrize("threads", [1, 2])
def test_a_leaking_worker_is_replaced_and_nothing_is_lost(command, tmp_path, threads):
    events, leak_bytes = 6000, MB // 4
    execution = {"max_private_memory": "60MB", "threads": threads}
    replacements, written = _run(
        command, Journal(tmp_path), events, execution, leak_bytes=leak_bytes, threading="shared"
    )
    assert replacements >= len(set(written["process"])) - 2 > 0
    # Unreplaced, one of the two workers would leak at least 750 MB.
    assert written["calls"].max() * leak_bytes < 500 * MB


def test_memory_that_is_shared_with_the_template_does_not_count(command, tmp_path):
    execution = {"max_private_memory": "100MB"}
    replacements, _ = _run(command, Journal(tmp_path), 200_000, execution, ballast_bytes=200 * MB)
    assert replacements == 0


def test_a_job_ends_even_if_no_worker_can_keep_to_the_limit(command, tmp_path):
    execution = {"max_private_memory": "1kB"}
    replacements, _ = _run(command, Journal(tmp_path), 200, execution, leak_bytes=MB)
    assert replacements > 0
