import os

import psutil
import pytest
from backend.cluster import problem

CONTENT = bytes(range(256)) * 10_000


@pytest.fixture
def job_id(cluster):
    cluster.join()
    return cluster.run()


@pytest.fixture
def route(job_id):
    return f"/api/v1/jobs/{job_id}/outputs"


@pytest.fixture
def folder(job_id, deployment):
    folder = deployment.attempt_folder(job_id, 1)
    (folder / "logs").mkdir(parents=True)
    (folder / "logs" / "worker 0.log").write_text("<script>")
    (folder / "μμ.root").write_bytes(CONTENT)
    return folder


def test_a_job_that_has_not_started_has_no_outputs(api, cluster):
    response = api.get(f"/api/v1/jobs/{cluster.submit()}/outputs")
    assert response.json() == {"items": [], "next_cursor": None}


def test_files_are_listed_and_sent_as_attachments(api, route, folder):
    assert api.get(route).json()["items"] == [
        {"path": "logs/worker 0.log", "bytes": 8},
        {"path": "μμ.root", "bytes": len(CONTENT)},
    ]
    assert api.get(f"{route}/μμ.root").content == CONTENT
    headers = api.get(f"{route}/logs/worker 0.log").headers
    assert headers["content-type"] == "application/octet-stream"
    assert headers["content-disposition"].startswith("attachment")
    assert headers["x-content-type-options"] == "nosniff"


def test_a_range_gets_just_those_bytes(api, route, folder):
    def fetch(wanted):
        return api.get(f"{route}/μμ.root", headers={"Range": f"bytes={wanted}"})

    assert (fetch("300-309").status_code, fetch("300-309").content) == (206, CONTENT[300:310])
    assert fetch("-5").content == CONTENT[-5:]
    assert fetch(f"{len(CONTENT)}-").status_code == 416
    assert api.head(f"{route}/μμ.root").headers["content-length"] == str(len(CONTENT))
    assert [file for file in psutil.Process().open_files() if "μμ" in file.path] == []


def test_links_hidden_files_and_pipes_are_neither_listed_nor_sent(api, route, folder, tmp_path):
    listed = api.get(route).json()
    (tmp_path / "private").write_text("private")
    (folder / "link").symlink_to(tmp_path / "private")
    (folder / "linked").symlink_to(tmp_path)
    (folder / ".work").mkdir()
    (folder / ".work" / "part.root").touch()
    os.mkfifo(folder / "pipe")
    assert api.get(route).json() == listed
    for path in (
        *("link", "linked/private", ".work/part.root", "pipe", "pipe/x", "logs", "gone"),
        *("%2e%2e/%2e%2e/%2e%2e/private", str(tmp_path / "private"), "%00", "x" * 300),
    ):
        problem(api.get(f"{route}/{path}"), 404, "unknown_output")


def test_a_folder_replaced_by_a_link_is_not_followed(api, route, folder, tmp_path):
    folder.symlink_to(folder.rename(tmp_path / "elsewhere"))
    assert api.get(route).json()["items"] == []
    problem(api.get(f"{route}/μμ.root"), 404, "unknown_output")
