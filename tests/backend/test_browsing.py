"""Looking through the data roots, and the API's side of a probe."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from backend.cluster import problem, spec
from backend.served import write
from e2e.harness import eventually

from hepherd.domain.callers import FIRST_ADMIN, Caller, Role
from hepherd.services import browsing, probes


def listed(api, path, **query):
    return api.get("/api/v1/data", params={"path": str(path), **query})


def test_a_folder_shows_only_what_a_job_could_read(api, app, deployment, tmp_path):
    [root] = deployment.data_roots
    write(root, {"z/c.root": "abc", ".hidden": "", "secrets/key": ""})
    (root / "out").symlink_to(tmp_path)
    (root / "in.root").symlink_to(root / "z" / "c.root")
    (root / "dangling").symlink_to(root / "gone")
    app.state.deployment = replace(deployment, hidden=(root / "secrets",))

    assert [item["path"] for item in api.get("/api/v1/data").json()["items"]] == [str(root)]
    top = listed(api, root).json()
    sizes = [(item["name"], item["bytes"]) for item in top["items"]]
    assert sizes == [("z", 0), ("a.root", 0), ("b.root", 0), ("in.root", 3)]
    assert (top["parent"], listed(api, root / "z").json()["parent"]) == (None, str(root))
    for outside in (root / "out", root / "..", root / "secrets", deployment.storage, "/"):
        problem(listed(api, outside), 422, "outside_data_roots")
        problem(
            api.get("/api/v1/data/file", params={"path": f"{outside}/key"}),
            422,
            "outside_data_roots",
        )


def test_a_large_folder_is_cut_short_and_searched(api, deployment, monkeypatch):
    monkeypatch.setattr(browsing, "_MOST_SHOWN", 1)
    [root] = deployment.data_roots
    for search, name, complete in [("", "a.root", False), ("B.", "b.root", True)]:
        found = listed(api, root, search=search).json()
        assert ([item["name"] for item in found["items"]], found["complete"]) == ([name], complete)


def check(api):
    return api.post("/api/v1/job-files/check", content=json.dumps(spec()))


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ({"status": "succeeded", "result": {"events": 10}}, 200),
        ({"status": "succeeded", "result": {"events": "forged"}}, 409),
        ({"status": "interrupted", "error": {"code": "time_limit", "message": "slow"}}, 409),
        ({"status": "refused", "error": {"code": "bad_value", "message": "input: \0"}}, 422),
    ],
)
def test_only_the_node_that_was_asked_answers_a_probe(api, cluster, answer, status):
    cluster.join("n1", cores=8)
    cluster.join("n2")
    with ThreadPoolExecutor() as threads:
        asking = threads.submit(check, api)
        [probe] = eventually(lambda: cluster.send_heartbeat().json()["probes"], "the probe")
        answers = {probe["job_id"]: answer}
        assert cluster.send_heartbeat(name="n2", probes=answers).json()["probes"] == []
        assert cluster.send_heartbeat().json()["probes"] == [probe]
        assert cluster.send_heartbeat(probes=answers).json()["probes"] == []
        assert asking.result().status_code == status


def test_a_probe_that_cannot_be_answered_is_refused_and_leaves_nothing(
    api, cluster, deployment, monkeypatch
):
    problem(check(api), 409, "not_probed")
    cluster.join()
    monkeypatch.setattr(probes, "WAIT_SECONDS", 0)
    problem(check(api), 409, "not_probed")
    assert cluster.send_heartbeat().json()["probes"] == []

    monkeypatch.undo()
    for _ in range(4):
        probes.ask_about_file(
            deployment, Caller(FIRST_ADMIN, Role.ADMIN), f"{deployment.data_roots[0]}/a.root"
        )
    problem(check(api), 429, "too_many_probes")
