"""Input from real HTTP servers: `docs/remote.md`."""

import json
import os
import shutil
import socket
from contextlib import ExitStack

import numpy as np
import pytest
import uproot

from runtime.authority import Authority
from runtime.gate import Gate
from runtime.remote_jobs import (
    KEPT,
    all_that_it_left,
    differences,
    forget_credentials,
    skim_of,
    write_large,
)
from runtime.web import Web


@pytest.fixture(autouse=True)
def _no_credentials(monkeypatch, tmp_path):
    forget_credentials(monkeypatch, tmp_path)


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture
def served(sample_file, tmp_path):
    (folder := tmp_path / "served").mkdir()
    shutil.copy(sample_file, folder / "s.root")
    return folder


@pytest.fixture
def web(served):
    with ExitStack() as servers:
        yield lambda *ranges, **options: servers.enter_context(Web(served, *ranges, **options))


def test_every_kind_of_server_gives_the_same_events(command, web, served, sample):
    kinds = ["many", "backwards", "merged", "first", "one", "416", "none", "chunked"]
    servers = [web(kind) for kind in kinds]
    many, *_ = servers
    shutil.copy(served / "s.root", served / "é 1.root")
    (served / "empty.root").touch()
    (served / "cut.root").write_bytes((served / "s.root").read_bytes()[:100_000])
    others = [f"{servers[1].url}/{name}.root" for name in ("é 1", "gone", "empty", "cut")]
    lines = [*(f"{server.url}/s.root" for server in servers), "served/s.root # local", *others]
    (served.parent / "list.txt").write_text("\r\n".join(lines), "utf-8-sig")

    outcome = command.run(skim_of([]) | {"input": {"file_list": "list.txt"}})
    assert differences(outcome, sample, len(kinds) + 2) == []
    skipped = [(each["file"], each["code"]) for each in outcome.report["inputs"]["skipped"]]
    codes = ["missing_file", "not_a_root_file", "truncated_input"]
    assert skipped == list(zip(others[1:], codes, strict=True))
    assert max(len(request.spans) for request in many.requests) > 1
    for server in servers[4:6]:  # each worker may have asked before the first was refused
        assert 1 <= sum(len(request.spans) > 1 for request in server.requests) <= 2
    assert [len(server.requests) for server in servers[6:]] == [1, 1]


def test_only_the_columns_in_use_are_fetched_in_few_requests_on_one_connection(
    command, web, served, sample
):
    server = web()
    outcome = command.run(skim_of([f"{server.url}/s.root"], reader="shared"), workers=3)
    assert differences(outcome, sample) == []
    with uproot.open(served / "s.root") as file:
        kept = file["Events"].values(filter_name=KEPT)
        needed_bytes = sum(branch.compressed_bytes for branch in kept)
        baskets = sum(branch.num_baskets for branch in kept)
    assert needed_bytes < server.sent_bytes < 1.5 * needed_bytes
    assert server.sent_bytes < 0.6 * (served / "s.root").stat().st_size
    assert len(server.requests) < baskets / 4
    assert len({request.client_port for request in server.requests}) == 1


def test_a_basket_larger_than_a_fetch_comes_whole_by_ranges_and_without(command, web, served):
    values = write_large(served / "large.root")
    job = skim_of([f"{web(kind).url}/large.root" for kind in ("many", "none")])
    outcome = command.run(job | {"steps": [{"filter": "id % 100 == 0"}], "streams": {"all": {}}}, 0)
    with uproot.open(outcome.out / "all.root") as file:
        assert np.array_equal(
            file["Events/big"].array(library="np"), np.tile(values[::100], (2, 1))
        )


def test_drops_errors_a_hang_and_a_killed_fetcher_lose_nothing(
    command, web, sample, tmp_path, monkeypatch
):
    monkeypatch.setenv("HEPHERD_REMOTE_TIMEOUT", "2s")
    monkeypatch.setenv("HEPHERD_REMOTE_PATIENCE", "1m")
    tricks = {0: 503, 1: "drop", 3: 429, 5: "hang"}
    flaky = web(trick=lambda it: tricks.get(it.number, "drop" if it.number % 3 == 0 else None))
    whole = web("none", trick=lambda it: "drop" if it.number == 0 else None)
    gate = Gate(tmp_path, 20_000)
    job = skim_of([f"{flaky.url}/s.root", f"{whole.url}/s.root"], gate.step)
    with command.launch(job, "--workers", "1") as running:
        gate.next_arrival(running)
        [server] = [p for p in running.called("hepherd-fetcher") if not p.children()]
        server.kill()
        gate.open()
        outcome = running.wait()
    assert differences(outcome, sample, 2) == []
    assert any(it.spans[1:] for it in flaky.requests if it.number % 3 == 0 and it.number > 5)
    assert [outcome.report["inputs"]["skipped"], outcome.report["events"]["skipped"]] == [[], []]


def test_a_server_that_goes_down_fails_the_job_which_then_resumes(command, web, sample, tmp_path):
    server, gate = web(), Gate(tmp_path, 29_999)
    job = skim_of([f"{server.url}/s.root?sig={n}" for n in "ab"], gate.step, on_bad_event="skip")
    with command.launch(job, "--workers", "1") as running:
        gate.next_arrival(running)
        server.trick = lambda _: 503
        gate.open()
        failed = running.wait()
    assert f"{server.host} is unavailable (HTTP 503)" in failed.failure("remote_unavailable")

    server.trick = lambda _: None
    job["input"]["files"] = [f"{server.url}/s.root?sig=renewed-{n}" for n in "ab"]
    resumed = command.resume(job, failed.out)
    assert differences(resumed, sample, 2) == []
    assert resumed.report["events"]["resumed"] > 0


@pytest.mark.parametrize("change", ["rewritten", "removed"])
def test_a_file_that_changes_is_never_mixed_with_itself(command, web, served, change):
    file = served / "s.root"

    def trick(request):
        if request.spans[1:] and change == "removed":
            file.unlink(missing_ok=True)
        elif request.spans[1:]:
            os.utime(file, (1, 1))

    outcome = command.attempt(skim_of([f"{web(trick=trick).url}/s.root"]), "--workers", "1")
    assert "changed on its server" in outcome.failure("input_changed")


def test_what_says_nothing_about_the_file_is_never_skipped(
    command, web, served, authority, monkeypatch
):
    (served / "login.html").write_text("<html>Who are you?")
    hung = web(trick=lambda _: "hang")
    login = web("none", trick=lambda it: None if "login" in it.target else (302, "/login.html"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        cases = [
            (f"http://127.0.0.1:{closed.getsockname()[1]}", "is unavailable (Failed to connect"),
            (web(token="t").url, "authentication failed at 127.0.0.1"),
            (login.url, "authentication failed at 127.0.0.1"),
            (web(tls=authority).url, "cannot be verified"),
            (web(trick=lambda _: (307, "/again")).url, "redirected over 16 times"),
            (web(trick=lambda _: (302, f"file://{served}/s.root")).url, "no valid http"),
            (hung.url, "timed out: it sent nothing for 0.2 s), after 3 tries"),
        ]
        for url, words in cases:
            monkeypatch.setenv("HEPHERD_REMOTE_TIMEOUT", "0.2s" if url == hung.url else "1m")
            job = skim_of([str(served / "s.root"), f"{url}/s.root?authz=hush"])
            outcome = command.call("check", command.job_file(job))
            assert outcome.exit_code == 1
            assert f"cannot read '{url}/s.root?...': " in outcome.stderr
            assert words in outcome.stderr
            assert "hush" not in outcome.stderr


def test_a_token_goes_only_where_it_should_and_no_secret_is_left_behind(
    command, web, sample, authority, tmp_path, monkeypatch
):
    token = tmp_path / f"bt_u{os.geteuid()}"
    token.write_text("\ufeff first-hush \r\n")
    monkeypatch.setenv("X509_CERT_DIR", str(authority.trusted))
    # As at a pool of dCache, what a redirect gives is good for only so long.
    pool = web(tls=authority)
    door = web(tls=authority, trick=lambda it: (307, f"{pool.url}/s.root?ticket=hush{it.number}"))
    pool.trick = lambda it: 403 if it.number > 1 and it.target.endswith("hush0") else None
    guarded, signed, gate = web(tls=authority, token="first-hush"), web(), Gate(tmp_path, 29_999)
    urls = [f"{door.url}/s.root", f"{guarded.url}/s.root", f"{signed.url}/s.root?Signature=hush"]

    with command.launch(skim_of(urls, gate.step), "--workers", "1") as running:
        gate.next_arrival(running)
        token.write_text(guarded.token.replace("first", "second"))
        guarded.token = token.read_text()
        assert not any("hush" in " ".join(each.cmdline()) for each in running.processes())
        gate.open()
        outcome = running.wait()
    assert differences(outcome, sample, 3) == []
    assert door.authorizations >= {"Bearer first-hush"}
    assert guarded.authorizations == {"Bearer first-hush", "Bearer second-hush"}
    assert pool.authorizations == signed.authorizations == {None}
    assert {request.target for request in signed.requests} == {"/s.root?Signature=hush"}
    left = all_that_it_left(outcome)
    assert f"{signed.url}/s.root?...".encode() in left
    assert b"hush" not in left


def test_a_redirect_gets_the_token_only_if_its_host_is_named(command, web, monkeypatch):
    monkeypatch.setenv("BEARER_TOKEN", "t")
    pool = web(token="t")
    door = web(trick=lambda _: (302, f"{pool.url}/s.root"))
    outcome = command.attempt(skim_of([f"{door.url}/s.root"]))
    assert outcome.exit_code == 1
    assert f"authentication failed at {pool.host} (HTTP 401)" in outcome.stderr
    assert "HEPHERD_BEARER_HOSTS" in outcome.stderr

    monkeypatch.setenv("HEPHERD_BEARER_HOSTS", f"*.example.org, {pool.host}")
    door.requests.clear()
    described = json.loads(command.call("inspect", f"{door.url}/s.root", "--json").stdout)
    assert (described["path"], described["trees"][0]["entries"]) == (f"{door.url}/s.root", 30_000)
    assert door.authorizations == {None}


def test_a_proxy_is_shown_to_a_server_that_asks_for_one(command, web, authority, monkeypatch):
    monkeypatch.setenv("X509_CERT_DIR", str(authority.trusted))
    url = f"{web(tls=authority, wants_proxy=True).url}/s.root"
    monkeypatch.setenv("X509_USER_PROXY", str(authority.proxy()))
    assert "30,000 entries" in command.call("inspect", url).stdout

    monkeypatch.setenv("X509_USER_PROXY", str(expired := authority.proxy(hours_left=-1)))
    refused = command.call("inspect", url).stderr
    assert "authentication failed" in refused
    assert f"The proxy '{expired}' expired at" in refused


def test_a_local_job_loads_no_network_library(command, sample_file, tmp_path):
    gate = Gate(tmp_path, 100)
    with command.launch(skim_of([str(sample_file)], gate.step), "--workers", "1") as running:
        loaded = " ".join(area.path for area in gate.next_arrival(running).memory_maps())
        assert running.called("hepherd-fetcher") == []
    assert "libTree" in loaded
    assert "libXrd" not in loaded
    assert "libcurl" not in loaded
