"""A job's logs, from the routes to the terminal."""

import json
import os
import shutil
import subprocess
import threading
from queue import SimpleQueue

import pytest
from backend.cluster import ended, problem, report
from backend.served import serving, write

from hepherd.domain.callers import Caller, Role
from hepherd.domain.logs import MAX_PIECE_BYTES
from hepherd.domain.refusals import NotFoundError
from hepherd.services import logs

BEGUN = "2024-01-01T00:00:00.000Z begun"


@pytest.fixture
def served(api, cluster):
    cluster.join()
    with serving(api) as served:
        yield served


def append(path, content):
    with path.open("ab") as file:
        file.write(content)


def test_a_log_is_read_in_bounded_pieces_never_through_a_link(api, cluster, deployment, tmp_path):
    cluster.join()
    job_id = cluster.run()
    folder = write(deployment.attempt_folder(job_id, 1) / "logs", {"a.log": b"x" * 3_000_000})
    write(tmp_path, {"secret.log": "secret"})
    (folder / "link.log").symlink_to(tmp_path / "secret.log")
    folder.parent.with_suffix(".log").symlink_to(tmp_path / "secret.log")
    os.mkfifo(folder / "pipe.log")
    route = f"/api/v1/jobs/{job_id}/logs"

    [attempt] = api.get(route).json()["items"]
    assert attempt["files"] == [{"name": "a.log", "bytes": 3_000_000, "start_bytes": 0}]
    assert len(api.get(f"{route}/1/a.log").content) == MAX_PIECE_BYTES
    assert api.get(f"{route}/1/a.log?offset=2999998&limit=5").content == b"xx"
    assert api.get(f"{route}/1/a.log?offset={2**62}").content == b""
    for name in ("link.log", "launch.log", "pipe.log", "a%00.log", "x" * 300 + ".log"):
        problem(api.get(f"{route}/1/{name}"), 404, "unknown_log")
    shutil.rmtree(folder)
    folder.symlink_to(tmp_path)
    assert api.get(route).json()["items"][0]["files"] == []
    problem(api.get(f"{route}/1/secret.log"), 404, "unknown_log")


def test_another_user_s_logs_are_as_good_as_none(cluster, deployment):
    cluster.join()
    job_id, ada = cluster.run(), Caller("ada", Role.USER)
    write(deployment.attempt_folder(job_id, 1), {"logs/a.log": "x"})
    with pytest.raises(NotFoundError):
        logs.list_logs(deployment, ada, job_id, 0, 10)
    with pytest.raises(NotFoundError):
        logs.read_log(deployment, ada, job_id, 1, "a.log", 0, 10)
    assert logs.read_log(deployment, Caller("bo", Role.VIEWER), job_id, 1, "a.log", 0, 10) == b"x"


def test_following_loses_and_repeats_nothing_and_ends_with_the_job(served, cluster, deployment):
    job_id = cluster.submit()
    lines = SimpleQueue()

    def follow():
        for line in served.client.logs(job_id, follow=True):
            lines.put((line.attempt, line.file, line.text))
        lines.put("end")

    def expect(*wanted):
        assert [lines.get(timeout=60) for _ in wanted] == list(wanted)

    threading.Thread(target=follow, daemon=True).start()
    first, second, third = (deployment.attempt_folder(job_id, n) for n in (1, 2, 3))
    cluster.place()
    cluster.beat(report(job_id))
    write(first.parent, {"attempt-1.log": "starting\n"})
    expect((1, "launch.log", "starting"))
    write(first, {"logs/supervisor.log": f"{BEGUN}\n", "logs/worker-0.log": b"hello\nsplit \xc3"})
    first.with_suffix(".log").rename(first / "logs/launch.log")
    expect((1, "supervisor.log", BEGUN), (1, "worker-0.log", "hello"))

    served.stop()
    append(first / "logs/worker-0.log", b"\xa9\n")
    served.start()
    expect((1, "worker-0.log", "split é"))

    # A resumed attempt begins as a copy, and adds to the logs in it.
    cluster.orders(ended(job_id, 1, "node_stopped", read=1))
    shutil.copytree(first, second.with_name("draft")).rename(second)
    append(second / "logs/worker-0.log", b"hello\n")
    expect((2, "worker-0.log", "hello"))

    # One that finds no checkpoint begins them anew, and may say the same again.
    cluster.orders(ended(job_id, 2, "node_stopped", read=2))
    write(third, {"logs/worker-0.log": "hello\nno end"})
    expect((3, "worker-0.log", "hello"))
    cluster.beat(report(job_id, 3, status="succeeded"))
    expect((3, "worker-0.log", "no end"), "end")

    append(first / "logs/worker-0.log", b"woke up\n")
    texts = [line.text for line in served.client.logs(job_id) if line.file == "worker-0.log"]
    assert texts == ["hello", "split é", "woke up", "hello", "hello", "no end"]


def test_every_part_of_a_split_job_is_read_past_the_first_page(served, cluster, deployment):
    cluster.join("n2", cores=200, memory_bytes=2**40)
    job_id = cluster.submit_spec(split={"tasks": 103}, resources={"cores": 1})
    while len(cluster.listed(job_id, "attempts")) < 103:
        cluster.place()
    for number in (1, 103):
        write(deployment.attempt_folder(job_id, number), {"logs/a.log": "x" * 1_500_000})
    lines = list(served.client.logs(job_id))
    assert [(line.attempt, len(line.text)) for line in lines] == [(1, 1_500_000), (103, 1_500_000)]


def test_a_join_does_not_repeat_the_logs_of_the_parts(served, cluster, deployment):
    job_id = cluster.submit_spec(split={"tasks": 1})
    cluster.place()
    cluster.orders(report(job_id, status="succeeded"))
    write(deployment.attempt_folder(job_id, 1), {"logs/a.log": "ran"})
    write(
        deployment.attempt_folder(job_id, 2), {"logs/part-0.a.log": "ran", "logs/b.log": "joined"}
    )
    assert [line.text for line in served.client.logs(job_id)] == ["ran", "joined"]


def test_a_log_cannot_steer_the_terminal(served, cluster, deployment, hepherd):
    job_id = cluster.run()
    write(deployment.attempt_folder(job_id, 1), {"logs/stdout.log": b"a\t\x1b[2J\xff\r\n" * 20_000})
    shown = served.cli(hepherd, "logs", job_id)
    assert set(shown.stdout.splitlines()) == {"a\t\\x1b[2J\\xff"}
    assert shown.stderr == "==> attempt 1: stdout.log <==\n"

    script = f"'{hepherd}' logs {job_id} --json | head -1"
    cut = subprocess.run(script, shell=True, env=served.environment, capture_output=True)
    line = {"attempt": 1, "task": 0, "file": "stdout.log", "text": "a\t\x1b[2J\\xff"}
    assert (json.loads(cut.stdout), cut.stderr) == (line, b"")
