"""What crosses between Python and the runtime fits the schemas, and totals never fall."""

import json
import os
import subprocess
from contextlib import contextmanager

import psutil
import pytest

from hepherd import installation
from hepherd.inputs import resolve_inputs
from hepherd.jobfile import load_job
from hepherd.runtime.process import RuntimeProcess
from runtime.command import Running, job_on, job_on_files
from runtime.gate import Gate
from runtime.protocol import violations
from runtime.small_files import write_file


@pytest.fixture
def request_for(command, tmp_path, monkeypatch):
    """What Python sends for a job, as a stand-in for the runtime records it."""

    def record(job):
        recorder = tmp_path / "recorder"
        recorder.write_text('#!/bin/sh\ncat > "$0.json"\n')
        recorder.chmod(0o755)
        spec = load_job(command.job_file(job))
        with monkeypatch.context() as patch:
            patch.setattr(installation, "RUNTIME", recorder)
            RuntimeProcess.check(spec, resolve_inputs(spec)).wait()
        return recorder.with_suffix(".json")

    return record


@pytest.fixture
def start_runtime(request_for, tmp_path):
    """Yields the runtime and its telemetry, each line of which is held to the schema."""

    def checked(lines):
        for message in map(json.loads, lines):
            assert violations("telemetry", message) == []
            yield message

    @contextmanager
    def start(job):
        reader, writer = os.pipe()
        out = tmp_path / "out"
        with request_for(job).open() as request:
            process = subprocess.Popen(
                [installation.RUNTIME, "--telemetry-fd", str(writer), "run", "--out", out],
                stdin=request,
                pass_fds=[writer],
                start_new_session=True,
            )
        os.close(writer)
        with process, os.fdopen(reader) as lines:
            yield Running(process, tmp_path, out), checked(lines)

    return start


def test_a_request_fits_its_schema(request_for, sample_file, tmp_path):
    (tmp_path / "mask.json").write_text('{"1": [[1, 2]]}')
    job = job_on_files([sample_file], {"lumi_mask": "mask.json"}, missing_columns={"run": 1})
    request = json.loads(request_for(job).read_text())
    assert violations("request", request) == []
    assert violations("request", request | {"files": str(sample_file)}) != []


@pytest.mark.parametrize(
    ("second", "status", "code"),
    [
        ({"Events": {"id": [-1]}}, "failed", "bad_event"),
        ({"Other": {"id": [2]}}, "refused", "missing_tree"),
        ({"Events": {"other": [2]}}, "refused", "missing_column"),
        ({"Events": {"id": [2.0]}}, "refused", "column_type_differs"),
        (None, "refused", "not_a_root_file"),
    ],
)
def test_the_last_line_gives_the_status_and_a_stable_code(
    start_runtime, tmp_path, second, status, code
):
    files = [write_file(tmp_path / "a.root", Events={"id": [1]}), tmp_path / "b.root"]
    if second:
        write_file(files[1], **second)
    else:
        files[1].write_text("<html>404</html>")
    job = job_on_files(files, {"filter": "if (id < 0) throw 1; return true;"})
    with start_runtime(job) as (_, messages):
        *_, last = messages
    assert (last["type"], last["status"], last["error"]["code"]) == ("finished", status, code)


@pytest.mark.parametrize("victim", ["worker", "writer", "template"])
def test_cpu_and_event_totals_never_fall_when_a_process_is_replaced(
    start_runtime, tmp_path, victim
):
    gate = Gate(tmp_path, 900_000)
    work = {
        "define": {"u": "double s = 0; for (int i = 0; i < 30; ++i) s += rng_.uniform(); return s;"}
    }
    job = job_on(1_000_000, work, gate.step, execution={"workers": 1})
    with start_runtime(job) as (running, messages):
        gate.next_arrival(running)
        samples = [next(m for m in messages if m["workers"] and m["workers"][0]["events"] > 0)]
        [process] = running.called(f"hepherd-{victim}")
        process.kill()
        psutil.wait_procs([process])
        samples += [next(messages), next(messages)]
        gate.open()
        *later, finished = messages
    assert finished["status"] == "succeeded"
    assert violations("report", finished["result"]) == []
    slots = [sample["workers"][0] for sample in samples + later] + finished["result"]["workers"]
    for total in ("events", "cpu_seconds"):
        series = [slot[total] for slot in slots]
        assert series[0] > 0
        assert series == sorted(series), total
    if victim == "worker":
        assert later[-1]["worker_restarts"] == finished["result"]["workers"][0]["restarts"] == 1
