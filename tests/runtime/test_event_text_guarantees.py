"""What holds for ROOT inputs holds for compressed text, which only the reader process can read."""

import signal

import awkward as ak
import pytest

from runtime.command import job_on_files
from runtime.event_text import CODECS, events_of, numbered_lhe, texts_of
from runtime.gate import Gate
from runtime.parts import SplitJob, assert_as_unsplit

# More text than is read ahead, so that the reader still has work while a gate is shut.
FILE_EVENTS, FILES = 5000, 4
EVENTS = FILE_EVENTS * FILES
PADDING = "<!--" + " " * 3000 + "-->\n"
DRAW = {"define": {"u": "rng_.uniform()", "entry": "entry_"}}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lhe")
    paths = [folder / f"{number}.lhe" for number in range(FILES)]
    for number, (path, compress) in enumerate(zip(paths, [*CODECS.values(), bytes], strict=True)):
        text = numbered_lhe(range(number * FILE_EVENTS, (number + 1) * FILE_EVENTS))
        path.write_bytes(compress(text.replace("<event>", PADDING + "<event>").encode()))
    return paths


@pytest.fixture(scope="module")
def serial(module_command, files):
    return events_of(module_command.run(job_on_files(files, DRAW), workers=0))


def test_events_are_numbered_through_the_files_in_order(serial):
    assert serial.processId.to_list() == serial.entry.to_list() == list(range(EVENTS))
    assert serial.comments.to_list() == [f"# event {number}" for number in range(EVENTS)]


def test_a_window_of_entries_may_span_files(command, files, serial):
    first = FILE_EVENTS + 4990
    job = job_on_files(files, DRAW, first_event=first, max_events=30) | {
        "execution": {"threads": 2}
    }
    assert ak.array_equal(events_of(command.run(job)), serial[first : first + 30])


def test_a_killed_reader_and_a_killed_worker_lose_nothing(command, files, serial, tmp_path):
    gate = Gate(tmp_path, 2000)
    with command.launch(job_on_files(files, gate.step, DRAW), "--workers", "2") as running:
        worker = gate.next_arrival(running)
        [reader] = running.called("hepherd-reader")
        reader.kill()
        running.until(lambda: set(running.called("hepherd-reader")) - {reader})
        worker.kill()
        gate.next_arrival(running)
        gate.open()
        assert ak.array_equal(events_of(running.wait()), serial)


def test_a_stopped_job_resumes_inside_a_file_unless_that_has_changed(
    command, files, serial, tmp_path
):
    own = tmp_path / "first.lhe"
    own.write_bytes(files[0].read_bytes())
    gate = Gate(tmp_path, FILE_EVENTS + 3000)
    job = job_on_files([own, *files[1:]], gate.step, DRAW)
    with command.launch(job, "--workers", "1") as running:
        gate.next_arrival(running)
        running.process.send_signal(signal.SIGTERM)
        out = running.wait().out
    gate.open()
    own.write_bytes(CODECS["gzip"](numbered_lhe(range(FILE_EVENTS)).encode()))
    assert command.attempt(job, "--resume", out=out).exit_code == 2

    own.write_bytes(files[0].read_bytes())
    resumed = command.resume(job, out)
    assert FILE_EVENTS < resumed.report["events"]["resumed"] < 2 * FILE_EVENTS
    assert ak.array_equal(events_of(resumed), serial)


def test_a_split_job_joins_to_the_whole_with_every_header(files, serial, tmp_path):
    job = SplitJob(job_on_files(files, DRAW) | {"split": {"tasks": 2}}, tmp_path)
    parts = job.run_parts()
    assert [part.report["events"]["read"] for part in parts] == [EVENTS // 2] * 2
    joined = job.join(parts)
    assert_as_unsplit(joined, job.run(None))
    assert ak.array_equal(events_of(joined), serial)
    starts = [header.split()[-2] for header in texts_of(joined, "lhe_header")]
    assert starts == [str(number * FILE_EVENTS) for number in range(FILES)]
