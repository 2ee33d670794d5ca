"""Logging in to a real `hepherd up` that has an OpenID provider, from Chromium and a terminal."""

import os
import re
import socket
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from backend.provider import CLIENT_ID, CLIENT_SECRET, issuer_at, providing
from e2e.chromium import PATIENCE_MS
from e2e.harness import Service, counting_job
from e2e.pages import retype, watched_page
from playwright.sync_api import Browser, Page, expect

PASSWORD = "muons in the café"


@pytest.fixture(scope="module")
def service(hepherd: Path, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Service]:
    folder = tmp_path_factory.mktemp("login")
    (folder / "secret").write_text(f"{CLIENT_SECRET}\n")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        options = [
            f"--oidc-issuer={issuer_at(listener)}",
            f"--oidc-client-id={CLIENT_ID}",
            f"--oidc-client-secret-file={folder / 'secret'}",
            "--oidc-label=The Lab",
            "--oidc-role=viewer",
        ]
        service = Service(hepherd, folder / "state", *options)
        try:
            with providing(listener, service.url):
                yield service
        finally:
            service.stop()


@pytest.fixture
def page(browser: Browser, service: Service) -> Iterator[Page]:
    with watched_page(browser, service, stays_home=False) as page:
        yield page


def log_in(page: Page, name: str, password: str) -> None:
    page.get_by_role("textbox", name="Name", exact=True).fill(name)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Log in", exact=True).click()


def test_a_password_lets_in_and_a_half_written_job_outlasts_the_session(
    page: Page, service: Service
) -> None:
    service.api.post("/api/v1/users", json={"name": "ada", "password": PASSWORD}).raise_for_status()
    page.goto("/submit")
    log_in(page, "ada", "wrong")
    expect(page.get_by_role("alert")).to_contain_text("the password is wrong")
    log_in(page, "ada", PASSWORD)
    editor = page.get_by_role("textbox", name="Job file")
    retype(page, "name: half written")

    service.api.put("/api/v1/users/ada/password", json={"password": PASSWORD}).raise_for_status()
    log_in(page, "ada", PASSWORD)
    expect(editor).to_have_text("name: half written")
    expect(page.get_by_role("alert")).to_have_count(0)

    page.get_by_role("button", name="Log out").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Log in")
    assert page.context.cookies() == []


def test_a_viewer_comes_in_through_the_provider_and_lets_a_terminal_in(
    page: Page, service: Service, hepherd: Path, tmp_path: Path
) -> None:
    job_id = service.submit(counting_job(1, cores=99))
    page.goto(f"/jobs/{job_id}")
    page.get_by_role("link", name="Log in with The Lab").click()
    page.get_by_label("Subject").fill("7|Grace")
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_role("banner")).to_contain_text("grace (viewer)")
    expect(page.get_by_role("status", name="State")).to_have_text("queued")
    expect(page.get_by_role("button", name="Cancel job")).to_have_count(0)

    settings = {"HEPHERD_TOKEN": "", "XDG_CONFIG_HOME": str(tmp_path)}
    command = [hepherd, "login", service.url]
    with subprocess.Popen(
        command, env=os.environ | settings, stderr=subprocess.PIPE, text=True
    ) as login:
        try:
            [(link, code)] = re.findall(r"Open (\S+) .* code (\S+)", login.stderr.readline())
            page.goto(link)
            page.get_by_label("Code").fill(code)
            page.get_by_role("button", name="Approve").click()
            assert login.wait(PATIENCE_MS / 1000) == 0
        finally:
            login.kill()
    assert job_id in service.cli("jobs", **settings).stdout
    assert "yours is viewer" in service.cli("cancel", job_id, **settings).stderr
