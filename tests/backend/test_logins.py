"""Logging in by password, link and code, and the limits on trying."""

import hmac
import time
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
from argon2 import PasswordHasher, profiles
from backend.cluster import TOKENS, problem
from backend.people import (
    OWN_PAGE,
    PASSWORD,
    expire,
    holder,
    items,
    log_in,
    person,
    session_of,
    visitor,
    who,
)
from fastapi.testclient import TestClient

from hepherd.api.access import Tokens
from hepherd.services import passwords
from hepherd.services.deployment import Deployment


@pytest.fixture
def ada(api: TestClient, monkeypatch: pytest.MonkeyPatch) -> TestClient:
    """Her password is cheap to check, as these tests try hundreds."""
    monkeypatch.setattr(passwords, "_HASHER", PasswordHasher.from_parameters(profiles.CHEAPEST))
    return person(api, "ada", password=PASSWORD)


def test_a_new_service_has_no_password_and_no_token_of_its_own(
    api: TestClient, browser: TestClient
) -> None:
    assert [(user["name"], user["has_password"]) for user in items(api, "users")] == [
        ("admin", False)
    ]
    assert items(api, "tokens", all=True) == []
    for password in ("", "admin", TOKENS.user):
        problem(log_in(browser, "admin", password), 401, "bad_login")
    api.app.state.tokens = Tokens()
    problem(browser.get("/login", params={"token": ""}), 401, "bad_token")


@pytest.mark.usefixtures("ada")
def test_a_login_forgives_the_keyboard_and_tells_no_names(browser: TestClient) -> None:
    refusals = [log_in(browser, name, "wrong").json() for name in ("ada", "nobody", "a\0")]
    assert refusals == [refusals[0]] * 3
    assert log_in(browser, " Ada ", unicodedata.normalize("NFD", PASSWORD)).status_code == 200
    assert who(browser) == "ada"


@pytest.mark.usefixtures("ada")
def test_another_site_cannot_log_a_browser_in(browser: TestClient) -> None:
    login, headers = {"name": "ada", "password": PASSWORD}, {"Sec-Fetch-Site": "same-site"}
    problem(browser.post("/api/v1/login/session", json=login, headers=headers), 403, "cross_origin")
    token = browser.post("/api/v1/login/token", json=login).json()["token"]
    for wrong in (token, TOKENS.node, "é"):
        problem(browser.get("/login", params={"token": wrong}), 401, "bad_token")
    assert not browser.cookies


def test_a_session_is_only_a_cookie_and_logging_out_ends_its_copies(
    api: TestClient, ada: TestClient
) -> None:
    browser = session_of(api, "ada")
    [secret] = browser.cookies.values()
    copy = visitor(api, Cookie=f"{TOKENS.cookie_name}={secret}")
    assert (who(copy), who(holder(api, secret))) == ("ada", "bad_token")
    for token in (ada.headers["Authorization"].split()[1], TOKENS.user):
        assert who(visitor(api, Cookie=f"{TOKENS.cookie_name}={token}")) == "bad_token"
    assert browser.post("/api/v1/logout").status_code == 204
    assert (who(browser), who(copy)) == ("no_token", "bad_token")


def test_the_login_link_gives_a_guarded_session_that_ends_with_its_token(
    api: TestClient, browser: TestClient
) -> None:
    link = {"token": TOKENS.user, "next": "/jobs/abc"}
    response = browser.get("/login", params=link)
    assert (response.status_code, response.headers["location"]) == (303, "/jobs/abc")
    assert {"HttpOnly", "SameSite=strict"} <= set(response.headers["set-cookie"].split("; "))
    behind_tls = visitor(api).get("/login", params=link, headers={"X-Forwarded-Proto": "https"})
    assert ["Secure" in r.headers["set-cookie"] for r in (response, behind_tls)] == [False, True]
    assert who(browser) == "admin"

    [secret], replaced = browser.cookies.values(), Tokens("another-token-for-admin")
    api.app.state.tokens = replaced
    assert who(visitor(api, Cookie=f"{replaced.cookie_name}={secret}")) == "bad_token"


def test_login_never_leads_to_another_site(browser: TestClient) -> None:
    for page in ("//example.invalid", "https://example.invalid", "/\\x", "/\t/x", "/a\r\nX: y", ""):
        for link in ({"token": TOKENS.user}, {}):
            assert browser.get("/login", params=link | {"next": page}).headers["location"] == "/"


def test_a_signed_cookie_of_the_first_format_works_until_it_expires(api: TestClient) -> None:
    def holding(expiry: float, key: str = TOKENS.user) -> TestClient:
        text = f"1.{int(expiry)}"
        signature = hmac.digest(key.encode(), text.encode(), "sha256").hex()
        return visitor(api, Cookie=f"{TOKENS.cookie_name}={text}.{signature}", **OWN_PAGE)

    later = time.time() + 1000
    browsers = holding(later), holding(1), holding(later, key="")
    assert list(map(who, browsers)) == ["admin", "bad_token", "bad_token"]
    assert "Max-Age=0" in browsers[0].post("/api/v1/logout").headers["set-cookie"]


def test_five_wrong_tries_stop_that_address_for_a_while_even_side_by_side(
    api: TestClient, ada: TestClient, deployment: Deployment
) -> None:
    assert [log_in(visitor(api), "ada").status_code for _ in range(6)] == [200] * 6
    with ThreadPoolExecutor(8) as pool:
        tries = pool.map(lambda _: log_in(visitor(api), "ada", "wrong").status_code, range(8))
    assert sorted(tries) == [401] * 5 + [429] * 3

    login = {"name": "ada", "password": PASSWORD}
    change = {"password": PASSWORD, "current_password": PASSWORD}
    for refused in (
        log_in(visitor(api), "ADA"),
        visitor(api).post("/api/v1/login/token", json=login),
        ada.put("/api/v1/users/ada/password", json=change),
    ):
        problem(refused, 429, "too_many_tries")
        assert 600 < int(refused.headers["retry-after"]) <= 900
    assert [entry for entry in items(api, "audit") if entry["status"] == 429] == []
    assert log_in(visitor(api, "127.0.0.2"), "ada").status_code == 200
    expire(deployment, "throttles")
    assert log_in(visitor(api), "ada").status_code == 200


@pytest.mark.usefixtures("ada")
@pytest.mark.parametrize(
    ("name", "address", "allowed"),
    [("ada", "127.0.0.{}", 50), ("user{}", "127.0.0.1", 30), ("ada", "::{}", 5)],
    ids=["one account", "one address", "one IPv6 network"],
)
def test_changing_the_address_or_the_name_gains_little(
    api: TestClient, name: str, address: str, allowed: int
) -> None:
    statuses = [
        log_in(visitor(api, address.format(n)), name.format(n), "wrong").status_code
        for n in range(1, allowed + 2)
    ]
    assert statuses == [401] * allowed + [429]


def test_a_code_gives_its_approver_s_token_once_and_only_for_a_while(
    api: TestClient, ada: TestClient, browser: TestClient, deployment: Deployment
) -> None:
    route = "/api/v1/login/codes"
    code, late = (browser.post(route, json={"token_name": "laptop"}).json() for _ in range(2))
    secret, typed = {"secret": code["secret"]}, {"code": code["code"].lower().replace("-", " ")}
    assert browser.post(f"{route}/collect", json=secret).json() == {"token": None}
    assert ada.post(f"{route}/approve", json=typed).json()["token_name"] == "laptop"
    problem(api.post(f"{route}/approve", json=typed), 404, "unknown_code")
    problem(browser.post(f"{route}/collect", json={"secret": code["code"]}), 404, "unknown_code")
    issued = browser.post(f"{route}/collect", json=secret).json()["token"]
    assert who(holder(api, issued["token"])) == "ada"
    problem(browser.post(f"{route}/collect", json=secret), 404, "unknown_code")

    expire(deployment, "login_codes")
    problem(ada.post(f"{route}/approve", json={"code": late["code"]}), 404, "unknown_code")
    assert [browser.post(route, json={}).status_code for _ in range(29)] == [201] * 28 + [429]
