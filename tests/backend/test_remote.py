"""The Python client and the commands, against the API with its nodes played by the test."""

import json
import shutil
import subprocess
import threading
import zlib

import pytest
from backend.cluster import ended, report, spec
from backend.served import files_in, serving, write

from hepherd.client import HepherdError, JobFailedError, WaitTimeoutError, facade

EVENTS = bytes(range(256)) * 12_000


def report_of(content):
    file = {"path": "all.root", "events": 1, "bytes": len(content)}
    return {"streams": {"all": {"files": [file | {"adler32": f"{zlib.adler32(content):08x}"}]}}}


@pytest.fixture
def served(api, cluster):
    cluster.join(**{"software/py3": "yes", "site": "lab"})
    with serving(api) as served:
        yield served


@pytest.fixture
def done(served, cluster, deployment):
    job_id = cluster.run()
    write(deployment.attempt_folder(job_id, 1), {"a.txt": "first", "all.root": EVENTS})
    cluster.beat(report(job_id, status="succeeded", result=report_of(EVENTS)))
    return job_id


def test_a_submission_whose_answer_is_lost_queues_one_job(served):
    lost = []

    def lose_the_first_answer(scope, message):
        if scope["path"].endswith("/jobs") and message["type"] == "http.response.body" and not lost:
            lost.append(message)
            raise ConnectionError

    served.alter = lose_the_first_answer
    served.stop()
    threading.Timer(0.3, served.start).start()
    job = served.client.submit(spec())
    assert (len(lost), [listed.id for listed in served.client.jobs()]) == (1, [job.id])
    assert len({served.client.submit(spec(), key=key).id for key in ("a", "a", "b")}) == 2


def test_jobs_come_page_by_page_and_errors_have_codes(served, cluster, monkeypatch):
    monkeypatch.setattr(facade, "_PAGE_JOBS", 2)
    client = served.client
    jobs = [client.submit(spec(), labels={"n": str(n % 2)}) for n in range(5)]
    assert [job.id for job in client.jobs(state="queued")] == [job.id for job in jobs[::-1]]
    assert len(list(client.jobs(labels={"n": "0"}, owner="admin"))) == 3
    assert list(client.jobs(owner="ada")) == []

    with pytest.raises(WaitTimeoutError):
        client.wait(jobs[0], timeout_seconds=0)
    client.cancel(jobs[0])
    with pytest.raises(JobFailedError) as failure:
        client.wait(jobs[0])
    assert (failure.value.code, failure.value.job) == (
        "cancelled",
        client.wait(jobs[0], check=False),
    )
    with pytest.raises(HepherdError) as refusal:
        client.submit(spec(stpes=[]))
    assert refusal.value.code == "unknown_key"


def test_after_puts_another_job_s_stream_in_place_of_the_files(served):
    first = served.client.submit(spec(streams={"a": {}, "b": {}}))
    job = spec(input={"files": "nowhere/*.root", "max_events": 5})
    source = served.client.submit(job, after=f"{first.id}:b").spec["input"]
    assert source == {"job": first.id, "stream": "b", "first_event": 0, "max_events": 5}
    with pytest.raises(HepherdError, match="only a job that reads files"):
        served.client.submit(spec(), after=first)


@pytest.mark.parametrize("ends_the_call", [False, True])
def test_a_broken_download_goes_on_where_it_stopped(served, done, tmp_path, ends_the_call):
    pieces = []

    def cut(scope, message):
        if scope["path"].endswith("all.root"):
            pieces.append(message)
            if len(pieces) == 3:
                raise ConnectionError
            if ends_the_call and message.get("status") == 206:
                message["status"] = 403

    served.alter, out = cut, tmp_path / "out"
    if ends_the_call:
        with pytest.raises(HepherdError):
            served.client.download(done, out)
        assert all(name.startswith(".") for name in files_in(out))
        served.alter = lambda *_: None
    assert served.client.download(done, out)["all.root"].read_bytes() == EVENTS
    assert files_in(out) == ["a.txt", "all.root"]
    ranges = [h.get(b"range") for _, path, h in served.requests if path.endswith("all.root")]
    assert (ranges[0], all(ranges[1:]), len(ranges)) == (None, True, 2 + ends_the_call)


@pytest.mark.parametrize(
    ("content", "says"),
    [(b"x" + EVENTS[1:], "adler32"), (EVENTS[1:], "3,071,999 bytes"), (None, "no longer")],
    ids=["changed", "short", "lost"],
)
def test_a_file_that_differs_from_the_report_is_not_handed_over(
    served, done, deployment, tmp_path, content, says
):
    path = deployment.attempt_folder(done, 1) / "all.root"
    path.unlink() if content is None else path.write_bytes(content)
    with pytest.raises(HepherdError, match=says) as error:
        served.client.download(done, tmp_path / "out")
    assert (error.value.code, (tmp_path / "out/all.root").exists()) == ("damaged_output", False)


def test_status_and_get_show_a_split_job_s_attempts(served, cluster, deployment, hepherd, tmp_path):
    job_id = cluster.submit_spec(split={"tasks": 2}, resources={"cores": 1})
    cluster.place()
    cluster.beat(ended(job_id, 1, "drained"), report(job_id, 2, status="succeeded"))
    rows = [line.split() for line in served.cli(hepherd, "status", job_id).stdout.splitlines()]
    assert ["Owner", "admin"] in rows
    assert [row[:3] for row in rows if row[1:2] in (["run"], ["join"])] == [
        ["0", "run", "waiting"],
        ["1", "run", "succeeded"],
        ["2", "join", "blocked"],
    ]
    assert (rows[-1][:3], rows[-1][-3:]) == (["1", "0", "n1"], ["drained:", "drained", "happened."])

    part = {"all.root": "part", "report.json": json.dumps(report_of(b"part"))}
    write(deployment.attempt_folder(job_id, 2), part)
    got = served.cli(hepherd, "get", job_id, "--attempt=2", "--out", tmp_path / "out", "--json")
    assert [item["path"] for item in json.loads(got.stdout)["items"]] == list(part), got.stderr
    assert (got.returncode, (tmp_path / "out/all.root").read_text()) == (0, "part")


def test_a_node_is_drained_listed_and_forgotten(served, cluster, hepherd):
    job_id = cluster.run()
    command = [hepherd, "drain", "n1", "--wait"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=served.environment, **pipes) as drain:
        waiting = drain.stderr.readline()
        assert cluster.beat(report(job_id)) == []
        cluster.beat(ended(job_id, 1, "cancelled"))
        assert ("Waiting" in waiting, drain.stdout.read()) == (True, "Node n1 is drained.\n")
    row = served.cli(hepherd, "nodes").stdout.splitlines()[1].split()
    assert (row[:3], row[-2:]) == (["n1", "online,", "cordoned"], ["py3", "site=lab"])
    assert not json.loads(served.cli(hepherd, "uncordon", "n1", "--json").stdout)["cordoned"]
    cluster.beat(leaving=True)
    assert served.cli(hepherd, "forget", "n1").returncode == 0
    assert served.client.nodes() == []


SHELLS = {
    "bash": """eval "$(hepherd completion bash)"; COMP_WORDS=(hepherd {} ""); COMP_CWORD=2
        _hepherd_completion hepherd; echo "${{COMPREPLY[@]}}" """,
    "fish": "hepherd completion fish | source; complete --do-complete 'hepherd {} '",
    "zsh": """compdef() {{ }}; _arguments() {{ print -r -- "$@" }}; eval "$(hepherd completion zsh)"
        words=(hepherd {} ""); CURRENT=3; _hepherd_completion""",
}


@pytest.mark.parametrize(("shell", "command"), [*((s, "logs") for s in SHELLS), ("bash", "drain")])
def test_a_shell_completes_job_ids_and_node_names(served, cluster, hepherd, shell, command):
    if shutil.which(shell) is None:
        pytest.skip(f"{shell} is not installed")
    job_id = cluster.submit_spec(name='it\'s "$(a)" `b` [/c] \x1b')
    environment = served.environment | {"PATH": f"{hepherd.parent}:{served.environment['PATH']}"}
    script = [shell, "-c", SHELLS[shell].format(command)]
    result = subprocess.run(script, env=environment, capture_output=True, text=True)
    assert (job_id if command == "logs" else "n1") in result.stdout, result.stderr
    assert not set("$`\x1b") & set(result.stdout)
