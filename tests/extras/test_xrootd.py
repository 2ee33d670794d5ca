"""Input from real XRootD servers: `docs/remote.md`."""

import json
import os
import shutil

import numpy as np
import pytest
import uproot
from extras.xrootd_site import Site, can_make_site
from runtime.authority import Authority
from runtime.gate import Gate
from runtime.remote_jobs import (
    all_that_it_left,
    differences,
    forget_credentials,
    skim_of,
    write_large,
)

pytestmark = pytest.mark.skipif(not can_make_site(), reason="needs user and network namespaces")

URL = "root://localhost//store/s.root"
TOKEN = "eyJhbGciOiJSUzI1NiIsInR5cCI6IkpXVCJ9.e30.hush"


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture
def site(tmp_path, monkeypatch, sample_file):
    forget_credentials(monkeypatch, tmp_path)
    site = Site(tmp_path)
    shutil.copy(sample_file, tmp_path / "store" / "s.root")
    yield site
    site.close()


def with_tls(authority):
    return [
        f"xrd.tls {authority.host_certificate} {authority.host_key}",
        f"xrd.tlsca certdir {authority.trusted}",
        "xrootd.seclib libXrdSec.so",
    ]


def with_gsi(authority):
    keys = f"-cert:{authority.host_certificate} -key:{authority.host_key}"
    return [
        "xrootd.seclib libXrdSec.so",
        f"sec.protocol gsi -certdir:{authority.trusted} {keys} -crl:0 -gmapopt:0 -vomsat:0",
    ]


@pytest.mark.parametrize(("reader", "workers"), [("auto", "3"), ("shared", "3"), ("auto", "0")])
def test_a_job_reads_through_one_connection(command, site, sample, reader, workers):
    urls = [URL, "root://localhost//store/gone.root", "xroot://localhost:1094//store/s.root?a=hush"]
    with site.server(1094):
        job = skim_of(urls, reader=reader)
        outcome = command.attempt(job, "--workers", workers, under=site.inside)
    assert differences(outcome, sample, 2) == []
    assert [each["code"] for each in outcome.report["inputs"]["skipped"]] == ["missing_file"]
    assert site.log(1094).count(" login") == 1
    assert b"hush" not in all_that_it_left(outcome)


def test_the_same_server_is_read_by_http_and_large_baskets_come_whole(command, site):
    values = write_large(site.folder / "store" / "large.root")
    urls = [f"{scheme}://localhost:1094//store/large.root" for scheme in ("root", "http")]
    job = skim_of(urls) | {"steps": [{"filter": "id % 100 == 0"}], "streams": {"all": {}}}
    with site.server(1094, "xrd.protocol http:1094 libXrdHttp.so"):
        outcome = command.attempt(job, under=site.inside)
    assert outcome.exit_code == 0, outcome.stderr
    with uproot.open(outcome.out / "all.root") as file:
        assert np.array_equal(
            file["Events/big"].array(library="np"), np.tile(values[::100], (2, 1))
        )


def test_its_answers_to_several_ranges_are_read(command, site, sample):
    with site.server(1094, "xrd.protocol http:1094 libXrdHttp.so"):
        outcome = command.attempt(skim_of(["dav://localhost:1094/store/s.root"]), under=site.inside)
    assert differences(outcome, sample) == []


def test_a_job_outlives_a_restart_of_its_server(command, site, sample, monkeypatch):
    monkeypatch.setenv("HEPHERD_REMOTE_PATIENCE", "2m")
    gate = Gate(site.folder, 29_999)
    job = skim_of([URL, URL], gate.step)
    with (
        site.server(1094) as first,
        command.launch(job, "--workers=1", under=site.inside) as running,
    ):
        gate.next_arrival(running)
        first.kill()
        gate.open()
        with site.server(1094):
            outcome = running.wait()
    assert differences(outcome, sample, 2) == []
    assert " login" in site.log(1094)


@pytest.mark.parametrize(
    ("mishap", "code"),
    [("kill", "remote_unavailable"), ("suspend", "remote_unavailable"), ("touch", "input_changed")],
)
def test_a_dead_or_hung_server_or_a_changed_file_fails_the_job(
    command, site, monkeypatch, mishap, code
):
    monkeypatch.setenv("HEPHERD_REMOTE_TIMEOUT", "3s")
    gate = Gate(site.folder, 29_999)
    job = skim_of([URL, URL], gate.step)
    with (
        site.server(1094) as server,
        command.launch(job, "--workers=1", under=site.inside) as running,
    ):
        gate.next_arrival(running)
        if mishap == "touch":
            os.utime(site.folder / "store" / "s.root", (1, 1))
        else:
            getattr(server, mishap)()
        gate.open()
        assert f"cannot read '{URL}'" in running.wait().failure(code)


def test_a_redirect_is_followed_and_a_dead_target_is_no_missing_file(command, site, sample):
    with site.server(1094, "xrootd.redirect localhost:2094 /store"):
        with site.server(2094):
            assert differences(command.attempt(skim_of([URL]), under=site.inside), sample) == []
        refused = command.attempt(skim_of([URL]), under=site.inside)
    assert refused.exit_code == 1
    assert "localhost:2094 is unavailable" in refused.stderr


def test_a_token_logs_in_only_where_it_may(command, site, authority, sample, monkeypatch):
    def attempt(url="roots://localhost:2094//store/s.root"):
        return command.attempt(skim_of([url]), under=site.inside)

    guard = [*with_tls(authority), "sec.protocol ztn -tokenlib none"]
    with site.server(2094, *guard), site.server(1094, "xrootd.redirect localhost:2094 /store"):
        assert "cannot be verified" in attempt().stderr
        monkeypatch.setenv("X509_CERT_DIR", str(authority.trusted))
        assert "authentication failed at localhost:2094" in attempt().stderr

        monkeypatch.setenv("BEARER_TOKEN", TOKEN)
        assert differences(outcome := attempt(), sample) == []
        assert b"hush" not in all_that_it_left(outcome)
        assert "It was offered no bearer token" in attempt(URL).stderr

        monkeypatch.delenv("BEARER_TOKEN")
        monkeypatch.setenv("BEARER_TOKEN_FILE", str(file := site.folder / "token"))
        monkeypatch.setenv("HEPHERD_BEARER_HOSTS", "localhost")
        file.touch(0o600)
        file.write_text(f"{TOKEN}\n")
        assert differences(attempt(URL), sample) == []


def test_a_proxy_logs_in_and_what_it_may_not_read_is_no_bad_file(
    command, site, authority, monkeypatch
):
    monkeypatch.setenv("X509_CERT_DIR", str(authority.trusted))
    (rules := site.folder / "rules").write_text("u * /store/s.root rl\n")
    shutil.copy(site.folder / "store" / "s.root", site.folder / "store" / "private.root")
    with site.server(1094, *with_gsi(authority), "ofs.authorize", f"acc.authdb {rules}"):
        refused = command.call("inspect", URL, under=site.inside)
        assert "authentication failed at localhost:1094" in refused.stderr

        monkeypatch.setenv("X509_USER_PROXY", str(authority.proxy()))
        described = command.call("inspect", URL, "--json", under=site.inside)
        assert described.exit_code == 0, described.stderr
        assert json.loads(described.stdout)["trees"][0]["entries"] == 30_000
        job = skim_of([URL, "root://localhost//store/private.root"])
        forbidden = command.attempt(job, under=site.inside)
        assert forbidden.exit_code == 1
        assert "authentication failed" in forbidden.stderr
        assert "It was offered an X.509 proxy" in forbidden.stderr


def test_a_confined_job_shows_each_server_its_own_stored_credential(
    command, site, authority, monkeypatch
):
    def call(*arguments):
        outcome = command.call(*arguments, under=site.inside)
        assert outcome.exit_code == 0, outcome.stderr
        return outcome.stdout

    monkeypatch.setenv("X509_CERT_DIR", str(authority.trusted))
    state, token = site.folder / "state", site.folder / "token"
    token.write_text(TOKEN)
    up = ["up", "--state", state, "--port=0", "--cores=1", "--remote-host=localhost"]
    with (
        site.server(1094, *with_gsi(authority)),
        site.server(2094, *with_tls(authority), "sec.protocol ztn -tokenlib none"),
        command.start(*up, under=site.inside) as service,
    ):
        service.until((state / "client.json").exists)
        client = json.loads((state / "client.json").read_text())
        monkeypatch.setenv("HEPHERD_URL", client["url"])
        monkeypatch.setenv("HEPHERD_TOKEN", client["token"])
        call("credential", "add", "t", "--host=localhost:2094", "--file", token)
        call(
            "credential",
            "add",
            "p",
            "--host=localhost:1094",
            "--proxy",
            "--file",
            authority.proxy(),
        )
        job = command.job_file(skim_of([URL, "roots://localhost:2094//store/s.root"]))
        assert json.loads(call("submit", job, "--wait", "--json"))["events_done"] == 60_000
        service.process.terminate()
        service.wait()
