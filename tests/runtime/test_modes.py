"""Serial, processes, threads, and processes of threads: one job file, and the same results."""

import signal

import numpy as np
import pytest
import uproot

from hepherd.runtime.folder import has_checkpoint
from runtime.command import job_on, job_on_files
from runtime.gate import Gate
from runtime.journal import PROCESSORS, Journal
from runtime.results import results
from runtime.table import Table

MODES = {"processes": (3, 1), "threads": (0, 3), "hybrid": (2, 2)}
SMEAR = {"processor": str(PROCESSORS / "smear_jets.cpp")}
STEPS = [
    {"filter": "nJet > 0"},
    SMEAR,
    {"define": {"u": "rng_.uniform()", "ht": "Sum(Hard_pt)"}},
    {"histogram": {"name": "ht", "value": "ht", "bins": [20, 0, 400], "weight": "nJet"}},
]
STREAMS = {
    "jets": {"keep": ["entry", "u", "Jet_*", "Hard_pt"], "compression": "zstd:1"},
    "lz4": {"keep": ["entry", "Muon_*"], "compression": "lz4", "filter": "nMuon > 0"},
    "lzma": {"keep": ["entry", "ht"], "compression": "lzma:1", "filter": "u < 0.1"},
    "zlib": {"keep": ["u", "Hard_pt"], "compression": "zlib", "max_file_size": "200kB"},
    "none": {"keep": ["entry"], "compression": "none"},
}


def _options(workers, threads):
    return "--workers", str(workers), "--threads", str(threads)


def _run(command, job, workers, threads):
    outcome = command.attempt(job, *_options(workers, threads))
    assert outcome.exit_code == 0, outcome.stderr
    return outcome


@pytest.fixture(scope="module")
def real_job(data):
    files = [data / "NanoAODv5_sample.root"] * 6
    streams = {name: stream | {"side_objects": name == "jets"} for name, stream in STREAMS.items()}
    return job_on_files(files, *STEPS) | {"streams": streams}


@pytest.fixture(scope="module")
def real_serial(module_command, real_job):
    return _run(module_command, real_job, 0, 1)


def test_the_serial_run_is_the_input_as_the_processor_changed_it(real_serial, data):
    jets = Table.read(real_serial.out / "jets.root")
    with uproot.open(data / "NanoAODv5_sample.root") as file:
        source = file["Events"].arrays(["Jet_pt", "Jet_eta"], library="np")
    rows = jets["entry"] % 1000
    assert len(rows) > 2500
    assert np.array_equal(jets.flat("Jet_eta"), np.concatenate(source["Jet_eta"][rows]))
    factors = jets.flat("Jet_pt") / np.concatenate(source["Jet_pt"][rows])
    assert (factors.mean(), factors.std()) == pytest.approx((1, 0.1), abs=0.01)
    assert np.array_equal(jets.flat("Hard_pt"), jets.flat("Jet_pt")[jets.flat("Jet_pt") > 30])
    with uproot.open(real_serial.out / "histograms.root") as file:
        counts, _ = np.histogram(jets.flat("Hard_pt"), 40, (0, 200))
        assert file["spectrum"].values().tolist() == (counts / 2).tolist()


@pytest.mark.parametrize("mode", MODES)
def test_every_mode_gives_the_serial_results_on_real_files(command, real_job, real_serial, mode):
    workers, threads = MODES[mode]
    outcome = _run(command, real_job, workers, threads)
    assert results(outcome) == results(real_serial)
    assert (len(outcome.report["workers"]), outcome.report["threads"]) == (workers or 1, threads)


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    gate = Gate(tmp_path_factory.mktemp("gate"), 45_500)
    gate.open()
    return gate


@pytest.fixture(scope="module")
def gated_job(sample_file, gate):
    """Its processor is shared between threads, where that of `real_job` is copied."""
    shared = SMEAR | {"parameters": {"shared": True}}
    steps = [gate.step, STEPS[0], shared, *STEPS[2:]]
    return job_on_files([sample_file] * 2, *steps) | {"streams": STREAMS}


@pytest.fixture(scope="module")
def undisturbed(module_command, gated_job):
    return results(_run(module_command, gated_job, 0, 1))


@pytest.fixture
def shut_gate(gate, undisturbed):
    gate.shut()
    yield gate
    gate.open()


def test_killing_workers_of_several_threads_changes_nothing(
    command, gated_job, shut_gate, undisturbed
):
    with command.launch(gated_job, *_options(2, 2)) as running:
        for number in (signal.SIGKILL, signal.SIGSEGV, signal.SIGSEGV, signal.SIGKILL):
            shut_gate.next_arrival(running).send_signal(number)
        shut_gate.open()
        outcome = running.wait()
    assert outcome.exit_code == 0, outcome.stderr
    assert results(outcome) == undisturbed


def test_a_job_stopped_in_one_mode_resumes_in_another(command, gated_job, shut_gate, undisturbed):
    job = gated_job | {"execution": {"checkpoint_interval": "20ms"}}
    with command.launch(job, *_options(2, 2)) as running:
        shut_gate.next_arrival(running)
        running.until(lambda: has_checkpoint(running.out))
        running.process.terminate()
        stopped = running.wait()
    assert (stopped.report["status"], stopped.report["resumable"]) == ("interrupted", True)
    shut_gate.open()
    resumed = command.attempt(gated_job, "--resume", *_options(0, 3), out=stopped.out)
    assert resumed.exit_code == 0, resumed.stderr
    assert 0 < resumed.report["events"]["resumed"] <= 45_500
    assert results(resumed) == undisturbed


def test_a_bad_event_in_one_thread_is_never_blamed_on_another(command, sample_file):
    faults = {7000: "abort()", 7001: "throw 7", 15_000: "for (;;) pause()", 29_999: "_exit(0)"}
    cases = "".join(f"if (entry_ == {entry}) {{ {fault}; }}" for entry, fault in faults.items())
    steps = [{"filter": f"{cases} return true;"}, *STEPS]
    execution = {"on_bad_event": "skip", "event_timeout": "1s"}
    outcome = _run(command, job_on(sample_file, *steps, execution=execution), 2, 2)
    assert [event["entry"] for event in outcome.report["events"]["skipped"]] == list(faults)

    others = {"filter": " && ".join(f"entry_ != {entry}" for entry in faults)}
    expected = _run(command, job_on(sample_file, others, *STEPS), 0, 1)
    written = Table.read(outcome.out / "all.root")
    assert written.differences(Table.read(expected.out / "all.root")) == []
    ours, theirs = (results(run)["histograms.root"] for run in (outcome, expected))
    assert (ours["spectrum;1"], ours["ht;1"]) == (theirs["spectrum;1"], theirs["ht;1"])


@pytest.mark.parametrize(
    ("threading", "workers", "threads", "objects"),
    [("shared", 2, 3, 1), ("copied", 2, 3, 3), ("copied", 0, 3, 3), ("never", 2, 1, 1)],
)
def test_threads_run_at_once_and_share_only_a_processor_that_allows_it(
    command, tmp_path, threading, workers, threads, objects
):
    journal = Journal(tmp_path)
    everyone = max(workers, 1) * threads
    step = journal.probe(threading=threading, meet=everyone)
    job = job_on(100_000, step, execution={"fork_after_events": 0})
    events = Table.read(_run(command, job, workers, threads).out / "all.root")
    assert len(set(events["process"])) == max(workers, 1)
    assert len(set(zip(events["thread"], events["object"], strict=True))) == everyone
    assert len(set(events["thread"])) == everyone
    assert len(set(events["object"])) == len(journal.notes("construct")) == objects


@pytest.mark.parametrize("workers", [0, 2])
def test_a_processor_that_cannot_run_in_threads_says_so_up_front(command, tmp_path, workers):
    job = job_on(10, Journal(tmp_path).probe(threading="never"))
    message = command.refusal(job, *_options(workers, 2))
    assert [w for w in ("steps[0]", "it has a common block", "threads") if w not in message] == []


def test_a_bad_thread_count_is_refused_by_its_option(command):
    assert "--threads: " in command.refusal(job_on(10), "--threads", "0")
    assert "the 1024 threads" in command.refusal(job_on(10), *_options(5, 205))
