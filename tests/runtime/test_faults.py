"""Whatever dies, the job ends, leaves no process, and never passes off wrong data as right.

`Running.wait` checks the first two. The tests hold whether a job fails or recovers.
"""

import signal
import time
from collections import Counter
from contextlib import contextmanager

import psutil
import pytest

from runtime.command import HANG_SECONDS, job_on
from runtime.table import Table

ENTRY = 15_500
STREAMS = {"all": {}, "other": {}}
PROCESSES = Counter({"hepherd-worker": 3, "hepherd-writer": len(STREAMS)})


def _names(running):
    return Counter(name for name, _ in running.named())


@pytest.fixture
def held_job(command, sample_file, tmp_path):
    """Starts a job that waits at one event; yields it, the waiting worker, and what frees it."""
    reached, gate = tmp_path / "reached", tmp_path / "gate"
    hold = f"""
        if (id == {ENTRY}) {{
          symlink(std::to_string(getpid()).c_str(), "{reached}");
          while (access("{gate}", F_OK) != 0) usleep(1000);
        }}
        return true;"""
    job = command.job_file(job_on(sample_file, {"filter": hold}, streams=STREAMS))

    @contextmanager
    def start():
        with command.start("run", job, "--out", "out", "--workers", "3") as running:
            deadline = time.monotonic() + HANG_SECONDS
            while not (reached.is_symlink() and _names(running) >= PROCESSES):
                assert running.process.poll() is None, running.wait().stderr
                assert time.monotonic() < deadline, _names(running)
                time.sleep(0.01)
            [worker] = [p for p in running.processes() if str(p.pid) == reached.readlink().name]
            yield running, worker, gate.touch

    return start


def _assert_failed(outcome):
    assert outcome.exit_code == 1
    assert outcome.report["status"] == "failed"
    assert outcome.report["error"]["code"]
    assert "Traceback" not in outcome.stderr


def _assert_right_or_failed(outcome, sample):
    if outcome.exit_code != 0:
        _assert_failed(outcome)
    for path in (outcome.out / f"{name}.root" for name in STREAMS):
        if outcome.exit_code == 0 or path.exists():
            assert Table.read(path).differences(sample) == []


def test_processes_are_named_and_streams_are_not_until_complete(held_job, sample):
    with held_job() as (running, worker, release):
        names = _names(running)
        assert worker.name() == "hepherd-worker"
        assert (names["hepherd-worker"], names["hepherd-writer"]) == (3, len(STREAMS))
        assert not (running.folder / "out" / "all.root").exists()
        release()
        outcome = running.wait()
    assert outcome.exit_code == 0
    assert Table.read(outcome.out / "all.root").differences(sample) == []


@pytest.mark.parametrize("victim", ["busy worker", "other worker", "writer", "template"])
def test_a_killed_process_never_hangs_the_job_or_spoils_its_output(held_job, sample, victim):
    with held_job() as (running, worker, release):
        others = {name: p for name, p in running.named() if p != worker}
        {
            "busy worker": worker,
            "other worker": others["hepherd-worker"],
            "writer": others["hepherd-writer"],
            "template": others["hepherd-template"],
        }[victim].kill()
        release()
        _assert_right_or_failed(running.wait(), sample)


def test_no_process_outlives_a_killed_supervisor(held_job):
    with held_job() as (running, _, _):
        [supervisor] = psutil.Process(running.process.pid).children()
        supervisor.kill()
        outcome = running.wait()
    assert outcome.exit_code == 1
    assert "Traceback" not in outcome.stderr
    assert not (outcome.out / "all.root").exists()


def test_no_process_outlives_a_killed_command(held_job):
    with held_job() as (running, _, _):
        running.process.kill()
        assert not (running.wait().out / "all.root").exists()


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT], ids=lambda stop: stop.name)
def test_a_job_that_is_told_to_stop_ends_as_interrupted(held_job, stop):
    with held_job() as (running, _, _):
        running.process.send_signal(stop)
        outcome = running.wait()
    assert outcome.exit_code != 0
    assert outcome.report["status"] == "interrupted"
    assert "Traceback" not in outcome.stderr
    assert not (outcome.out / "all.root").exists()


@pytest.mark.parametrize(
    ("fault", "workers", "said"),
    [
        ("*static_cast<volatile int*>(nullptr) = 1", 2, []),
        ("abort()", 2, []),
        ("_exit(0)", 2, []),
        ("throw 7", 2, ["steps[0]"]),
        (
            'throw std::runtime_error("no calibration")',
            2,
            ["no calibration", "steps[0]", str(ENTRY)],
        ),
        (
            'throw std::runtime_error("no calibration")',
            0,
            ["no calibration", "steps[0]", str(ENTRY)],
        ),
        ("_exit(0)", 0, []),
    ],
)
def test_an_expression_that_cannot_finish_fails_the_job(command, sample_file, fault, workers, said):
    step = {"filter": f"if (id == {ENTRY}) {{ {fault}; }} return true;"}
    outcome = command.attempt(job_on(sample_file, step), "--workers", str(workers))
    assert outcome.exit_code == 1
    assert not (outcome.out / "all.root").exists()
    if workers or said:  # a serial job has no process left to write the report of a crash
        _assert_failed(outcome)
    for words in said:
        assert words in outcome.report["error"]["message"]
        assert words in outcome.stderr


def test_a_corrupt_basket_fails_the_job(command, sample_file, tmp_path):
    content = bytearray(sample_file.read_bytes())
    middle = len(content) // 2
    content[middle : middle + 20_000] = bytes(20_000)
    (tmp_path / "corrupt.root").write_bytes(content)
    outcome = command.attempt(job_on(tmp_path / "corrupt.root"))
    _assert_failed(outcome)
    assert "corrupt.root" in outcome.report["error"]["message"]
    assert not (outcome.out / "all.root").exists()
