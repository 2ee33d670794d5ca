"""What a processor holds at the fork (threads, files, buffered text) cannot spoil a worker."""

import re
import sys

import pytest

from runtime.command import job_on
from runtime.gate import Gate
from runtime.journal import Journal
from runtime.table import Table

EVENTS = 5000
COLD = {"fork_after_events": 0}


@pytest.fixture
def journal(tmp_path):
    return Journal(tmp_path)


def _calls_by_thread(journal):
    calls = {}
    for note in journal.notes():
        calls.setdefault(note.thread, []).append(note.what)
    return list(calls.values())


def test_hooks_run_in_order_and_may_hold_a_thread_between_them(command, journal, tmp_path):
    gate = Gate(tmp_path, EVENTS - 1)
    job = job_on(EVENTS, journal.probe(mode="joined_thread"), gate.step)
    with command.launch(job, "--workers", "2") as running:
        running.until(lambda: len(journal.notes("start_worker")) == 3)
        gate.open()
        outcome = running.wait()
    assert outcome.exit_code == 0, outcome.stderr
    template = ["construct", "start_worker", "build", "before_fork"]
    assert _calls_by_thread(journal) == [template, ["start_worker"], ["start_worker"]]
    assert [note.what for note in journal.notes()][:4] == template


def test_before_fork_follows_start_worker_even_with_no_warm_up(command, journal):
    command.run(job_on(EVENTS, journal.probe(), execution=COLD))
    assert _calls_by_thread(journal)[0] == ["construct", "start_worker", "before_fork"]


def test_a_serial_job_has_no_fork_and_no_warm_up(command, journal):
    outcome = command.run(job_on(EVENTS, journal.probe(mode="joined_thread")), workers=0)
    assert _calls_by_thread(journal) == [["construct", "start_worker", "build"]]
    assert Table.read(outcome.out / "all.root")["calls"].tolist() == list(range(1, EVENTS + 1))


def test_check_runs_only_the_constructor(command, journal):
    outcome = command.call("check", command.job_file(job_on(EVENTS, journal.probe())))
    assert outcome.exit_code == 0, outcome.stderr
    assert _calls_by_thread(journal) == [["construct"]]


@pytest.mark.parametrize("mode", ["thread_in_constructor", "thread_in_warm_up"])
def test_a_thread_that_is_alive_at_the_fork_is_a_named_error(command, journal, mode):
    outcome = command.attempt(job_on(EVENTS, journal.probe(mode=mode)), "--workers", "2")
    assert "before_fork" in outcome.failure("thread_before_fork")


def test_openblas_and_openmp_are_held_to_one_thread(command, journal):
    step = journal.probe(mode="pools", path=f"{sys.prefix}/lib")
    asked = ["env", *(f"{name}_NUM_THREADS=4" for name in ("OPENBLAS", "OMP", "MKL"))]
    outcome = command.attempt(job_on(EVENTS, step), "--workers", "2", under=asked)
    assert outcome.exit_code == 0, outcome.stderr
    assert [note.what for note in journal.notes("pools")] == ["pools=1,1,1"]


def test_each_worker_prints_to_its_own_log_and_nothing_is_lost_or_repeated(command, journal):
    outcome = command.run(job_on(EVENTS, journal.probe(mode="print")), workers=3)
    logs = outcome.out / "logs"
    assert (outcome.stdout + outcome.stderr).count("constructed") == 1
    [template] = journal.processes("construct")
    assert (logs / "warm-up.log").read_text() == f"event 0 in {template}\n"
    printed = []
    for log in logs.glob("worker-*.log"):
        lines = [re.fullmatch(r"event (\d+) in (\d+)", x) for x in log.read_text().splitlines()]
        assert len({line[2] for line in lines}) <= 1
        printed += [(int(line[1]), int(line[2])) for line in lines]
    events = Table.read(outcome.out / "all.root")
    assert sorted(printed) == list(zip(events["entry"], events["process"], strict=True))


def test_workers_do_not_share_the_offsets_of_files_opened_before_the_fork(
    command, journal, tmp_path
):
    (tmp_path / "words").write_text("zeroone_two_tri_")
    step = journal.probe(mode="files", path=str(tmp_path), meet=3)
    command.run(job_on(EVENTS, step, execution=COLD), workers=3)
    assert [note.what for note in journal.notes("read")] == ["read=one_"] * 3
    header, *workers = (tmp_path / "written").read_text().splitlines()
    assert (header, sorted(map(int, workers))) == ("header", sorted(journal.processes("read")))
