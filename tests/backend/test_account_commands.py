"""`hepherd login`, `user` and `token`, against the API on a real port."""

import io
import json
import socket
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from backend.cluster import TOKENS
from backend.people import PASSWORD, holder, items, person, session_of, who
from backend.served import Served, serving
from fastapi.testclient import TestClient

from hepherd.cli.main import main
from hepherd.client import Client, HepherdError, saved_logins

type Run = Callable[..., str]


@pytest.fixture
def served(api: TestClient) -> Iterator[Served]:
    with serving(api) as served:
        yield served


@pytest.fixture
def run(
    served: Served,
    monkeypatch: pytest.MonkeyPatch,
    capsys: pytest.CaptureFixture[str],
    tmp_path: Path,
) -> Run:
    """Runs a command in this process, which spares its start. Gives its output, or its error."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("HEPHERD_URL", served.url)
    for name in ("HEPHERD_TOKEN", "HEPHERD_DATABASE_URL"):
        monkeypatch.delenv(name, raising=False)

    def run(line: str, stdin: str = "", status: int = 0) -> str:
        monkeypatch.setattr(sys, "argv", ["hepherd", *line.split()])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with pytest.raises(SystemExit) as ending:
            main()
        output, errors = capsys.readouterr()
        assert ending.value.code == status, errors
        return errors if status else output

    return run


def test_a_login_is_saved_privately_serves_every_client_and_is_revoked_by_logout(
    run: Run, api: TestClient, served: Served, monkeypatch: pytest.MonkeyPatch
) -> None:
    run("login --with-token", f"{TOKENS.user}\n")
    run("user add ada --password-stdin", f"\ufeff{PASSWORD}\r\n")
    login = f"login {served.url}/ --user ada --password-stdin"
    assert "the name or the password is wrong" in run(login, "wrong", status=2)
    assert run(login, PASSWORD) == f"Logged in to {served.url} as ada (user).\n"
    assert saved_logins.file().stat().st_mode & 0o777 == 0o600

    monkeypatch.delenv("HEPHERD_URL")
    assert Client().submit({"command": ["/bin/true"]}).owner == "ada"
    assert "needs the role admin" in run("user list", status=2)
    run("user password --password-stdin", f"{PASSWORD}\n{PASSWORD} again\n")
    copy = holder(api, saved_logins.read().logins[served.url].token)
    assert json.loads(run("logout --json"))["revoked"]
    assert who(copy) == "bad_token"
    assert "not logged in" in run("whoami", status=2)
    run(login, f"{PASSWORD} again")


def test_a_saved_token_goes_only_to_the_service_that_it_is_for(
    run: Run, monkeypatch: pytest.MonkeyPatch
) -> None:
    run("login --with-token", TOKENS.user)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HEPHERD_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(HepherdError, match="not logged in"):
            Client()
    saved_logins.file().write_text("{")
    assert "remove it and log in" in run("jobs", status=2)


def test_a_logout_that_cannot_reach_the_service_keeps_the_token_for_another_try(
    run: Run, api: TestClient, served: Served
) -> None:
    ada = person(api, "ada")
    run("login --with-token", ada.headers["Authorization"].split()[1])
    served.stop()
    assert "no answer" in run("logout", status=2)
    served.start()
    run("logout")
    assert who(ada) == "bad_token"


def test_an_admin_manages_accounts_and_tokens(run: Run, api: TestClient) -> None:
    run("login --with-token", TOKENS.user)
    run("user add ada --role viewer --max-cores 8 --max-memory 4GiB")
    run("user set ada --role user --max-cores none --share 2.5")
    _, row, _ = (" ".join(line.split()) for line in run("user list").splitlines())
    assert row == "ada user token only 2.5 - 4 GiB 0"
    assert "ada" in run("standings")

    ada = holder(api, run("token create ci --user ada --expires 7d").strip())
    node = json.loads(run("token create lab --node-name lab-* --json"))
    assert (who(ada), node["kind"], node["nodes"]) == ("ada", "node", ["lab-*"])
    _, node_row, _ = run("token list --all").splitlines()
    assert node_row.split()[:4] == [node["id"], "lab", "node", "lab-*"]
    assert node["token"] not in run(f"token revoke {node['token']}", status=2)
    run(f"token revoke {node['id']}")
    run("user set ada --disable")
    assert items(api, "tokens", all=True) == []
    assert f"/tokens/{node['id']}" in run("audit --action revoke_token")


def test_a_bad_call_exits_2_and_names_the_option(run: Run) -> None:
    run("login --with-token", TOKENS.user)
    for line, says in {
        "user add Ada": "lower-case",
        "user add admin": "already",
        "user add ada --password-stdin": "at least 12",
        "user add ada --max-memory lots": "--max-memory",
        "user add ada --share nan": "--share",
        "user add ada --oidc-subject 1": "--oidc-issuer",
        "user set ../me --disable": "there is no user",
        "user password": "--password-stdin",
        "token create t --expires 400d": "--expires: at most 366d",
        "token create t --expires 30": "--expires",
        "token create t --node --user ada": "--user",
        "login": "--user and --password-stdin",
        "login --with-token": "not this service's",
    }.items():
        assert says in run(line, "short", status=2), line


def test_the_database_s_url_is_enough_for_a_first_admin_or_a_lost_password(
    run: Run, api: TestClient, store_urls: tuple[str, str], monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("HEPHERD_DATABASE_URL", store_urls[0])
    run("user add ada --role admin")
    assert "already" in run("user add ada", status=2)
    run("user password ada --password-stdin", PASSWORD)
    trail = items(session_of(api, "ada"), "audit")
    direct = [entry["action"] for entry in trail if entry["address"] == "database"]
    assert direct == ["set_password", "add_user"]
