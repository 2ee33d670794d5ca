"""Logging in through a real OpenID provider."""

import base64
import json
import socket
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import httpx
import pytest
from backend.cluster import Json, problem
from backend.people import items, person, visitor, who
from backend.provider import CLIENT_ID, CLIENT_SECRET, PUBLIC_CLIENT_ID, issuer_at, providing
from fastapi.testclient import TestClient

from hepherd.domain.callers import Role
from hepherd.services.oidc import OidcSettings, Provider

SERVICE = "http://testserver"

type Configure = Callable[..., None]


@pytest.fixture(scope="module")
def issuer() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as listener, providing(listener, SERVICE):
        yield issuer_at(listener)


@pytest.fixture(autouse=True)
def configure(api: TestClient, issuer: str) -> Configure:
    way_back = f"{SERVICE}/login/oidc/callback"
    settings = OidcSettings(issuer, CLIENT_ID, CLIENT_SECRET, way_back, "The Lab", Role.USER)

    def configure(**changes: Any) -> None:
        api.app.state.oidc = Provider(replace(settings, **changes))

    api.app.state.public_url = SERVICE
    configure()
    return configure


def visit_provider(browser: TestClient, subject: str) -> httpx.URL:
    """Returns the link by which the provider sends the browser back."""
    start = browser.get("/login/oidc", params={"next": "/jobs/abc"}).headers["location"]
    with httpx.Client(trust_env=False) as http:
        form = http.get(start).next_request.url
        resume = http.get(form, params={"subject": subject}).next_request.url
        return http.get(resume).next_request.url


def enter(api: TestClient, subject: str) -> str:
    """The account that the subject gets into, or the code of the refusal."""
    browser = visitor(api)
    response = browser.get(str(visit_provider(browser, subject)))
    if response.is_error:
        assert who(browser) == "no_token"
        return str(response.json()["code"])
    assert response.headers["location"] == "/jobs/abc"
    return who(browser)


def test_only_the_subject_chooses_the_account_never_the_name_it_claims(api: TestClient) -> None:
    subjects = ["1|Ada.L@lab", "2|ada.l", "1|Ada.L@lab", "3|admin", "4|../9"]
    names = [enter(api, subject) for subject in subjects]
    assert names == ["ada.l", "ada.l-2", "ada.l", "admin-2", "user"]
    assert [user["name"] for user in items(api, "users") if user["role"] != "user"] == ["admin"]
    assert [entry["user"] for entry in items(api, "audit", action="log_in_by_oidc")] == names[::-1]


def test_without_a_role_for_newcomers_an_admin_links_each_account(
    api: TestClient, configure: Configure
) -> None:
    configure(new_role=None, client_id=PUBLIC_CLIENT_ID, client_secret=None)
    assert enter(api, "1|ada") == "no_account"
    person(api, "countess", oidc_subject="1|ada")
    assert enter(api, "1|ada") == "countess"
    problem(api.patch("/api/v1/users/admin", json={"oidc_subject": "1|ada"}), 409, "subject_taken")
    api.patch("/api/v1/users/countess", json={"disabled": True})
    assert enter(api, "1|ada") == "disabled"
    api.patch("/api/v1/users/countess", json={"disabled": False, "oidc_subject": None})
    assert enter(api, "1|ada") == "no_account"


def test_a_way_back_works_once_on_any_api_and_only_in_the_browser_that_began_it(
    api: TestClient, configure: Configure
) -> None:
    ada, bob = visitor(api), visitor(api)
    adas, bobs = visit_provider(ada, "1|ada"), visit_provider(bob, "2|bob")
    for other in (visitor(api), ada):
        problem(other.get(str(bobs)), 401, "oidc_state")
    with_bobs_code = adas.copy_set_param("code", bobs.params["code"])
    problem(ada.get(str(with_bobs_code)), 401, "oidc_refused")

    replay = visitor(api)
    replay.cookies.update(ada.cookies)
    configure()
    ada.get(str(adas))
    assert who(ada) == "ada"
    problem(replay.get(str(adas)), 401, "oidc_refused")


def test_an_id_token_that_is_altered_or_from_another_login_is_refused(
    api: TestClient, monkeypatch: pytest.MonkeyPatch
) -> None:
    exchange, grants = Provider._exchange, []

    def with_grant(alter: Callable[[Json], Json]) -> str:
        def altered(*arguments: Any) -> Json:
            grants.append(exchange(*arguments))
            return alter(grants[-1])

        monkeypatch.setattr(Provider, "_exchange", altered)
        return enter(api, "1|ada")

    def as_another_subject(grant: Json) -> Json:
        header, claims, signature = grant["id_token"].split(".")
        forged = json.loads(base64.urlsafe_b64decode(claims + "==")) | {"sub": "2|bob"}
        claims = base64.urlsafe_b64encode(json.dumps(forged).encode()).decode().rstrip("=")
        return grant | {"id_token": f"{header}.{claims}.{signature}"}

    assert with_grant(lambda grant: grant) == "ada"
    assert with_grant(lambda _: grants[0]) == "oidc_refused"
    assert with_grant(as_another_subject) == "oidc_refused"


def test_a_refusal_or_a_wrong_setting_is_explained_and_lets_no_one_in(
    api: TestClient, issuer: str, configure: Configure, caplog: pytest.LogCaptureFixture
) -> None:
    assert enter(api, "") == "oidc_refused"
    configure(client_secret="wrong")
    assert (enter(api, "1|ada"), "invalid_client" in caplog.text) == ("oidc_refused", True)
    configure(issuer=f"{issuer}/")
    problem(visitor(api).get("/login/oidc"), 503, "oidc_unavailable")
    assert "correct --oidc-issuer" in caplog.text
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        configure(issuer=f"http://127.0.0.1:{deaf.getsockname()[1]}")
        page = visitor(api).get("/login/oidc", headers={"Accept": "text/html"})
    assert (page.status_code, "<p>The Lab does not answer" in page.text) == (503, True)
