"""The client commands, against a running service."""

import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import uproot
from e2e.harness import counting_job

JOB = """
input: {events: 1000}
steps:
  - define: {n: entry_}
  - {filter: "%s", name: tenth}
streams: {tenths: {}}
resources: {cores: 1}
"""


def assert_refused(result, says):
    assert result.returncode == 2, result.stderr
    assert says in result.stderr
    assert "Traceback" not in result.stderr


def test_submit_wait_status_and_get(service, tmp_path):
    (tmp_path / "tenths.yaml").write_text(JOB % "n % 10 == 0")
    submitted = service.cli("submit", tmp_path / "tenths.yaml", "--wait", "--label", "by=client")
    assert submitted.returncode == 0, submitted.stderr
    job_id = submitted.stdout.strip()

    assert json.loads(service.cli("status", job_id, "--json").stdout) == service.job(job_id)
    assert "tenth: 100 passed" in service.cli("status", job_id).stdout
    _, row = service.cli("jobs", "--label", "by=client").stdout.splitlines()
    assert row.split()[:3] == [job_id, "tenths", "succeeded"]

    out = tmp_path / "my out"
    assert service.cli("get", job_id, "--out", out).returncode == 0
    written = uproot.open(out / "tenths.root")["Events"]["n"].array().tolist()
    assert written == list(range(0, 1000, 10))
    assert_refused(service.cli("get", job_id, "--out", out), "--force")
    assert_refused(service.cli("cancel", job_id), "already succeeded")


def test_the_python_example_of_the_manual_runs(service, tmp_path):
    manual = (Path(__file__).parents[2] / "docs/client.md").read_text()
    [example] = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    environment = os.environ | {"HEPHERD_URL": service.url, "HEPHERD_TOKEN": service.token}
    result = subprocess.run(
        [sys.executable, "-c", example],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("keeping the even events") == 1
    written = uproot.open(tmp_path / "results/even.root")["Events"]["n"].array().tolist()
    assert written == list(range(0, 1000, 2))


def test_a_command_runs_on_what_was_uploaded_with_it(service, tmp_path):
    (tmp_path / "job.yaml").write_text("command: [./run.sh]\nfiles: [cfg]\n")
    (tmp_path / "run.sh").write_text('#!/bin/sh\ncat cfg/a "${0%/*}/b"; echo oh >&2; exit 3\n')
    (tmp_path / "run.sh").chmod(0o755)
    (tmp_path / "cfg").mkdir()
    (tmp_path / "cfg/a").write_text("one\n")
    (tmp_path / "b").write_text("two\n")
    submitted = service.cli("submit", tmp_path / "job.yaml", "--upload", tmp_path / "b")
    assert "Uploaded 3 files" in submitted.stderr
    job_id = submitted.stdout.strip()
    assert sorted(service.cli("logs", "-f", job_id).stdout.split()) == ["oh", "one", "two"]
    assert re.search(r"^Exit code +3 *$", service.cli("status", job_id).stdout, re.MULTILINE)


def test_an_unknown_column_fails_the_job_and_exits_2(service, tmp_path):
    (tmp_path / "job.yaml").write_text(JOB % "entyr_ > 1")
    result = service.cli("submit", tmp_path / "job.yaml", "--wait")
    assert_refused(result, "steps[1].filter")
    job = service.job(result.stdout.strip())
    assert (job["state"], job["refused"]) == ("failed", True)
    assert "entyr_" in job["error"]["message"]
    assert service.api.get(f"/api/v1/jobs/{job['id']}/outputs").json()["items"] == []


def test_a_job_s_name_cannot_steer_the_terminal(service, tmp_path):
    job_id = service.submit(counting_job(1, cores=99) | {"name": "[/bold]\x1b[2J\nx"})
    for output in (service.cli("jobs").stdout, service.cli("status", job_id).stdout):
        assert "[/bold]\\x1b[2J\\nx" in output
        assert "\x1b" not in output
    assert_refused(service.cli("get", job_id, "--out", tmp_path), "still queued")
    assert service.cli("cancel", job_id).stdout == f"Job {job_id} is cancelled.\n"
    assert service.cli("get", job_id, "--out", tmp_path).returncode == 1


def test_nodes_shows_what_is_free(service):
    [node] = json.loads(service.cli("nodes", "--json").stdout)["items"]
    assert (node["name"], node["cores"], node["memory_bytes"]) == ("local", 2, 4 * 2**30)
    assert "of 4 GiB" in service.cli("nodes").stdout


def test_a_file_outside_the_data_roots_exits_2(service, tmp_path):
    (tmp_path / "a.root").touch()
    (tmp_path / "job.yaml").write_text("input: {files: a.root}\nstreams: {all: {}}\n")
    assert_refused(service.cli("submit", tmp_path / "job.yaml"), "input.files[0]")


@pytest.mark.parametrize(
    ("job_id", "environment", "says"),
    [
        ("abc", {}, "there is no job 'abc'"),
        ("../nodes", {}, "there is no job"),
        ("abc", {"HEPHERD_TOKEN": ""}, "set HEPHERD_URL and HEPHERD_TOKEN"),
        ("abc", {"HEPHERD_TOKEN": "wrong"}, "not this service's"),
        ("abc", {"HEPHERD_URL": "127.0.0.1"}, "is not a URL"),
    ],
)
def test_a_bad_call_exits_2_with_one_message(service, tmp_path, job_id, environment, says):
    no_login = {"XDG_CONFIG_HOME": str(tmp_path)}
    assert_refused(service.cli("status", job_id, **environment, **no_login), says)


def test_a_service_that_is_not_there_is_named(service):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        assert_refused(service.cli("jobs", HEPHERD_URL=url), f"no answer from {url}")
    assert_refused(service.cli("jobs", HEPHERD_URL=service.prometheus_url), "as hepherd does")
