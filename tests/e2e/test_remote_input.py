"""A confined job reads URLs with its owner's stored credentials, and only from allowed hosts."""

import io
import json
import shutil
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
import uproot
from e2e.harness import Service
from runtime.authority import Authority
from runtime.small_files import write_file
from runtime.web import Web


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """`door` redirects to `pool`, which wants a token and a proxy; `barred` is not allowed."""
    folder = tmp_path_factory.mktemp("site")
    authority = Authority(folder)
    write_file(folder / "a.root", Events={"n": list(range(1000))})
    shutil.copy(folder / "a.root", folder / "b.root")
    with ExitStack() as servers:
        pool = servers.enter_context(Web(folder, token="hush", tls=authority, wants_proxy=True))
        barred = servers.enter_context(Web(folder))
        door = servers.enter_context(Web(folder))
        door.trick = lambda it: (302, f"{(barred if 'away' in it.target else pool).url}{it.target}")
        yield SimpleNamespace(authority=authority, door=door, pool=pool, barred=barred)


@pytest.fixture(scope="module")
def service(hepherd, site, tmp_path_factory):
    hosts = [site.door.host, site.pool.host, f"*:{site.barred.server_port}"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("X509_CERT_DIR", str(site.authority.trusted))
        patch.setenv("BEARER_TOKEN", "the-operator-s")
        state = tmp_path_factory.mktemp("service") / "state"
        service = Service(hepherd, state, *(f"--remote-host={host}" for host in hosts))
    yield service
    service.stop()


def test_a_job_fails_for_want_of_credentials_and_is_retried_with_them(service, site):
    no_way_out = "return syscall(41, 2, 1, 0) < 0;"  # an IP socket cannot even be made
    job_id = service.submit(
        {
            "input": {"files": [f"{site.door.url}/{name}.root?v=hush" for name in "ab"]},
            "steps": [{"filter": "n % 2 == 0"}, {"filter": no_way_out}],
            "streams": {"even": {}},
            "execution": {"on_bad_file": "skip"},
            "resources": {"cores": 1},
            "split": {"tasks": 2},
        }
    )
    error = service.ended(job_id)["error"]
    assert error["code"] == "authentication_failed"
    assert "hepherd credential add" in error["message"]

    add = ["credential", "add", "--host", site.pool.host]
    assert service.cli(*add, "t", BEARER_TOKEN="hush").returncode == 0
    added = service.cli(*add, "p", "--proxy", "--file", site.authority.proxy(), "--json")
    assert json.loads(added.stdout)["kind"] == "proxy"
    service.api.post(f"/api/v1/jobs/{job_id}/retry").raise_for_status()
    job = service.ended(job_id)
    assert job["state"] == "succeeded", job["error"]
    [file] = job["report"]["streams"]["even"]["files"]
    content = service.api.get(f"/api/v1/jobs/{job_id}/outputs/{file['path']}").content
    assert uproot.open(io.BytesIO(content))["Events/n"].array().tolist() == [*range(0, 1000, 2)] * 2
    assert (site.door.authorizations, site.pool.authorizations) == ({None}, {"Bearer hush"})
    kept = [*(service.state / "jobs").rglob("*"), *(service.state / "logs").iterdir()]
    assert [path for path in kept if path.is_file() and b"hush" in path.read_bytes()] == []

    probed = service.api.get("/api/v1/data/file", params={"path": f"{site.door.url}/a.root"})
    assert probed.json()["trees"][0]["entries"] == 1000
    assert service.cli("credential", "delete", "t").returncode == 0
    listed = service.cli("credential", "list").stdout.splitlines()
    assert [line.split()[:3] for line in listed[1:]] == [["p", "proxy", site.pool.host]]


def test_neither_a_redirect_nor_a_star_leads_to_this_machine(service, site):
    for url in (f"{site.door.url}/away.root", f"root://{site.barred.host}//a.root"):
        refusal = service.api.get("/api/v1/data/file", params={"path": url}).json()
        assert refusal["code"] == "host_not_allowed"
        assert f"{site.barred.host}, whose address is not public" in refusal["detail"]
    site.door.trick = lambda _: (302, f"http://localhost:{site.pool.server_port}/a.root")
    refusal = service.api.get("/api/v1/data/file", params={"path": f"{site.door.url}/a"}).json()
    assert "which jobs may not read from" in refusal["detail"]
    assert site.barred.requests == []
