"""Whichever of its processes dies, a job ends with the right output and leaves nothing behind.

`Running.wait` checks that it ends, and that no process outlives it.
"""

import signal
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest

from runtime.command import job_on
from runtime.gate import Gate
from runtime.table import Table

ENTRY = 15_500
STREAMS = {"all": {}, "other": {}}
PROCESSES = Counter({"hepherd-worker": 3, "hepherd-writer": len(STREAMS)})


def _names(running):
    return Counter(name for name, _ in running.named())


@pytest.fixture
def gate(tmp_path):
    return Gate(tmp_path, ENTRY)


@pytest.fixture
def held_job(command, sample_file, gate):
    """Starts a job that waits at the gate; yields it, and the waiting worker."""

    @contextmanager
    def start(under=(), **execution):
        job = job_on(sample_file, gate.step, streams=STREAMS, execution=execution)
        with command.launch(job, "--workers", "3", under=under) as running:
            worker = gate.next_arrival(running)
            running.until(lambda: _names(running) >= PROCESSES)
            yield running, worker

    return start


def _assert_whole(outcome, sample):
    assert outcome.exit_code == 0, outcome.stderr
    report = outcome.report
    assert (report["events"]["read"], report["events"]["skipped"]) == (30_000, [])
    assert {cut["passed"] for cut in report["cutflow"]} == {30_000}
    assert not (outcome.out / ".work").exists()
    for name in report["streams"]:
        assert Table.read(outcome.out / f"{name}.root").differences(sample) == []


def _restarts(outcome):
    return sum(worker["restarts"] for worker in outcome.report["workers"])


def test_processes_are_named_and_streams_are_not_until_complete(held_job, gate, sample):
    with held_job() as (running, worker):
        names = _names(running)
        assert worker.name() == "hepherd-worker"
        assert (names["hepherd-worker"], names["hepherd-writer"]) == (3, len(STREAMS))
        assert list(running.out.glob("*.root")) == []
        gate.open()
        outcome = running.wait()
    _assert_whole(outcome, sample)
    assert _restarts(outcome) == 0


def test_a_killed_worker_is_replaced_and_the_others_go_on(held_job, gate, sample):
    with held_job() as (running, worker):
        others = {process for process in running.processes() if process != worker}
        worker.kill()
        gate.next_arrival(running)
        running.until(lambda: len(set(running.called("hepherd-worker")) - {worker}) == 3)
        assert others <= set(running.processes())
        gate.open()
        outcome = running.wait()
    _assert_whole(outcome, sample)
    assert _restarts(outcome) == 1


@pytest.mark.parametrize(
    "victims", ["worker", "writer", "template", "template worker", "template writer worker"]
)
def test_a_job_recovers_when_all_processes_of_a_kind_are_killed(held_job, gate, sample, victims):
    with held_job() as (running, _):
        for process in [p for kind in victims.split() for p in running.called(f"hepherd-{kind}")]:
            process.kill()
        gate.open()
        _assert_whole(running.wait(), sample)


def test_a_signal_from_outside_never_blames_an_event(held_job, gate, sample):
    with held_job(on_bad_event="skip") as (running, worker):
        for number in [signal.SIGSEGV] * 3 + [signal.SIGKILL] * 3 + [signal.SIGABRT]:
            worker.send_signal(number)
            worker = gate.next_arrival(running)
        gate.open()
        outcome = running.wait()
    _assert_whole(outcome, sample)
    assert _restarts(outcome) == 7


@pytest.mark.parametrize("fault", ["abort()", "raise(SIGSTOP)", "for (;;) pause()"])
def test_a_worker_that_crashes_stops_or_hangs_once_is_replaced(
    command, sample_file, sample, tmp_path, fault
):
    first_time = f'symlink("-", "{tmp_path / "happened"}") == 0'
    step = {"filter": f"if (id == {ENTRY} && {first_time}) {{ {fault}; }} return true;"}
    outcome = command.run(job_on(sample_file, step, execution={"event_timeout": "1s"}))
    _assert_whole(outcome, sample)
    assert _restarts(outcome) >= 1


def test_the_timeout_is_for_one_event_and_not_for_a_range(command):
    steps = [{"filter": "if (entry_ >= 29850) usleep(10000); return true;"}]
    job = job_on(30_000, *steps, {"define": {"one": "1"}}, execution={"event_timeout": "1s"})
    outcome = command.run(job, workers=1)
    assert (outcome.report["streams"]["all"]["events"], _restarts(outcome)) == (30_000, 0)


def test_no_process_outlives_a_killed_supervisor(held_job):
    with held_job() as (running, _):
        [supervisor] = running.supervisors()
        supervisor.kill()
        outcome = running.wait()
    assert outcome.exit_code == 1
    assert "Traceback" not in outcome.stderr
    assert list(outcome.out.glob("*.root")) == []


def test_no_process_outlives_a_killed_command(held_job):
    with held_job() as (running, worker):
        worker.suspend()
        running.process.kill()
        assert list(running.wait().out.glob("*.root")) == []


def test_no_shared_memory_or_temporary_file_can_outlive_a_job(held_job, tmp_path):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    with held_job(under=["env", f"TMPDIR={temporary}"]) as (running, _):
        shared, written = set(), set()
        for process in running.processes():
            maps = process.memory_maps(grouped=False)
            shared |= {region.path for region in maps if region.perms == "rw-s"}
            written |= {Path(file.path) for file in process.open_files() if file.mode != "r"}
        running.signal_group(signal.SIGKILL)
        running.wait()
    # The kernel frees these two kinds of memory with their last user.
    assert shared
    assert [path for path in shared if not path.startswith(("/memfd:", "/dev/zero"))] == []
    assert [p for p in written if p.exists() and not p.is_relative_to(running.folder)] == []
    assert list(temporary.iterdir()) == []
