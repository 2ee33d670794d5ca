"""The routes for uploads."""

import hashlib
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from backend.cluster import TOKENS, problem, spec
from backend.served import files_in, serving

from hepherd.domain.callers import Caller, Role
from hepherd.domain.uploads import Manifest, TooLargeError, UploadLimits
from hepherd.services import uploads

ROUTE = "/api/v1/uploads"
ADMIN = Caller("admin", Role.ADMIN)


def listed(path, content=b"", **more):
    sha256 = hashlib.sha256(content).hexdigest()
    return {"path": path, "sha256": sha256, "bytes": len(content), **more}


def send(api, content, **query):
    route = f"{ROUTE}/contents/{hashlib.sha256(content).hexdigest()}"
    return api.put(route, content=content, params=query)


def send_file(api, name, content):
    return api.post(f"{ROUTE}/files", params={"name": name}, content=content)


@pytest.fixture
def small_limits(monkeypatch):
    limits = UploadLimits(upload_bytes=100_000, upload_files=4, total_bytes=250_000)
    monkeypatch.setattr(uploads, "LIMITS", limits)


def test_an_upload_appears_whole_and_a_repeat_needs_nothing(api):
    manifest = {"files": [listed("a/run", b"#!", executable=True), listed("b", b"#!")]}
    first = api.post(ROUTE, json=manifest).json()
    folder = Path(first["folder"])
    assert first["missing"] == ["a/run", "b"]
    assert send(api, b"#!").status_code == 204
    assert api.post(ROUTE, json=manifest).json()["missing"] == ["a/run"]
    assert not folder.exists()
    send(api, b"#!", executable=True)
    for _ in range(2):
        assert api.post(ROUTE, json=manifest).json() == {"folder": str(folder), "missing": []}
    modes = {name: (folder / name).stat().st_mode & 0o777 for name in files_in(folder)}
    assert modes == {"a/run": 0o555, "b": 0o444}

    other = api.post(ROUTE, json={"files": [listed("renamed", b"#!")]}).json()
    assert (other["missing"], other["folder"] != str(folder)) == ([], True)


def test_a_browser_sends_one_file_that_only_its_owner_s_jobs_may_name(api, deployment):
    path = send_file(api, "gold é.json", b'{"1": [[1, 2]]}').json()["path"]
    job = {"spec": spec(steps=[{"lumi_mask": path}])}
    assert api.post("/api/v1/jobs", json=job).status_code == 201

    arrival = uploads.Arrival(deployment, Caller("ada", Role.USER), None)
    arrival.write(b'{"1": [[1, 2]]}')
    job = {"spec": spec(steps=[{"lumi_mask": arrival.keep_file("gold.json", False).path}])}
    arrival.close()
    problem(api.post("/api/v1/jobs", json=job), 422, "outside_data_roots")


def test_a_content_that_is_sent_again_is_stored_once(api):
    first, second = (Path(send_file(api, name, b"x").json()["path"]) for name in "ab")
    assert first.samefile(second)


def test_a_path_cannot_leave_the_upload(api, deployment):
    for path in ["../x", "/x", "a/../../x", "a//b", ".", "", "a\0", "a\n", "x" * 256]:
        assert api.post(ROUTE, json={"files": [listed(path)]}).status_code == 422, path
        assert api.post(ROUTE, json={"folders": [path]}).status_code == 422, path
        assert send_file(api, path, b"x").status_code == 422, path
    for files in [[listed("a"), listed("a/b")], [listed("a")] * 2, [listed("a", link="b")]]:
        assert api.post(ROUTE, json={"files": files}).status_code == 422, files
    assert api.post(ROUTE, content=b"{").status_code == 422
    assert files_in(deployment.storage) == []


def test_a_content_that_is_not_what_it_claims_is_not_kept(api, deployment):
    problem(api.put(f"{ROUTE}/contents/{'0' * 64}", content=b"x"), 422, "bad_checksum")
    assert files_in(deployment.storage) == []


@pytest.mark.usefixtures("small_limits")
def test_each_limit_is_a_413_and_clearing_spares_what_a_live_job_names(api, cluster):
    many = {"files": [listed(f"d/{n}") for n in range(4)]}
    problem(api.post(ROUTE, json=many), 413, "too_many_files")
    deep = {"folders": [f"{n}{'/d' * 60}" for n in range(1000)]}
    problem(api.post(ROUTE, json=deep), 413, "too_many_files")
    large = {"files": [listed(name, b"x" * 60_000) for name in "ab"]}
    problem(api.post(ROUTE, json=large), 413, "upload_too_large")
    problem(send_file(api, "a", b"x" * 100_001), 413, "upload_too_large")
    problem(send_file(api, "a", iter([b"x" * 60_000] * 2)), 413, "upload_too_large")

    used, unused = (send_file(api, "p.py", c * 100_000).json()["path"] for c in (b"#", b" "))
    problem(send_file(api, "c", b"c" * 100_000), 413, "uploads_full")
    problem(send_file(api, "c", iter([b"c" * 100_000])), 413, "uploads_full")
    cluster.submit_spec(steps=[{"processor": used}])
    assert 100_000 < api.delete(ROUTE).json()["used_bytes"] < 120_000
    assert (Path(used).exists(), Path(unused).exists()) == (True, False)
    assert send_file(api, "c", b"c" * 100_000).status_code == 201


@pytest.mark.usefixtures("small_limits")
def test_files_that_are_still_on_their_way_count_against_the_total(deployment):
    under_way = [uploads.Arrival(deployment, ADMIN, 100_000) for _ in range(2)]
    with pytest.raises(TooLargeError):
        uploads.Arrival(deployment, ADMIN, 100_000)
    for arrival in under_way:
        arrival.close()
    assert uploads.space(deployment, ADMIN).used_bytes == 0


@pytest.mark.usefixtures("small_limits")
@pytest.mark.parametrize(
    ("token", "rest", "status"),
    [
        ("wrong", "Content-Length: 999999999999\r\n\r\n", b"401"),
        (TOKENS.user, "Content-Length: 999999999999\r\n\r\n", b"413"),
        (TOKENS.user, f"Transfer-Encoding: chunked\r\n\r\nfffff\r\n{'x' * 100_001}", b"413"),
    ],
    ids=["stranger", "declared", "streamed"],
)
def test_a_refusal_does_not_wait_for_the_end_of_the_body(api, deployment, token, rest, status):
    head = f"POST {ROUTE}/files?name=a HTTP/1.1\r\nHost: h\r\nAuthorization: Bearer {token}\r\n"
    with serving(api) as served:
        address = ("127.0.0.1", int(served.url.rpartition(":")[2]))
        with socket.create_connection(address, timeout=60) as connection:
            connection.sendall((head + rest).encode())
            assert connection.makefile("rb").readline().split()[1] == status
    assert files_in(deployment.storage) == []


def test_several_may_take_the_same_upload_at_once(deployment):
    contents = {f"d/{n}": bytes([n]) * 1000 for n in range(20)}
    manifest = Manifest(files=[listed(path, content) for path, content in contents.items()])

    def upload(_):
        for path in uploads.create(deployment, ADMIN, manifest).missing:
            arrival = uploads.Arrival(deployment, ADMIN, 1000)
            arrival.write(contents[path])
            arrival.keep_content(listed(path, contents[path])["sha256"], False)
            arrival.close()
        folder = Path(uploads.create(deployment, ADMIN, manifest).folder)
        return folder, {path: (folder / path).read_bytes() for path in files_in(folder)}

    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(upload, range(6)))
    assert results == [(results[0][0], contents)] * 6
    assert not os.listdir(deployment.uploads_folder("admin") / ".drafts")  # noqa: PTH208
