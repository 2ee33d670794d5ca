import re
import time

import pytest
from backend.cluster import AS_NODE, TOKENS, problem, spec
from fastapi.routing import iter_route_contexts

from hepherd import installation
from hepherd.api import access
from hepherd.api.app import create_app

RULES = {access.anyone, access.readers, access.users, access.admins, access.nodes}
ROUTES = [
    (method, route.path, {d.call for d in route.dependant.dependencies} & RULES)
    for route in iter_route_contexts(create_app().routes)
    for method in route.methods
]


def calls(rule):
    return [(m, re.sub("{.*?}", "abc", path)) for m, path, rules in ROUTES if rule in rules]


def test_every_route_has_exactly_one_access_rule():
    assert ("POST", "/api/v1/jobs", {access.users}) in ROUTES
    assert [route for route in ROUTES if len(route[2]) != 1] == []


def test_nothing_under_the_api_is_open_to_anyone():
    assert [call for call in calls(access.anyone) if call[0] != "GET" or "/api" in call[1]] == []


@pytest.mark.parametrize(
    ("rule", "other_token"), [(access.users, TOKENS.node), (access.nodes, TOKENS.user)]
)
def test_a_route_takes_only_its_own_token(browser, rule, other_token):
    for method, path in calls(rule):
        for header, status in [
            (b"", 401),
            (b"Bearer wrong", 401),
            ("Bearer é".encode(), 401),
            (f"Bearer {other_token}".encode(), 403),
        ]:
            response = browser.request(method, path, headers={"Authorization": header})
            assert response.status_code == status, (method, path, header)


def test_a_missing_token_is_a_problem_that_names_the_scheme(browser):
    response = browser.get("/api/v1/jobs")
    assert "Bearer" in problem(response, 401, "no_token")["detail"]
    assert response.headers["www-authenticate"] == "Bearer"


def test_the_login_link_sets_a_guarded_cookie_that_is_not_the_token(browser):
    response = browser.get("/login", params={"token": TOKENS.user, "next": "/jobs/abc"})
    assert (response.status_code, response.headers["location"]) == (303, "/jobs/abc")
    cookie = response.headers["set-cookie"]
    assert "HttpOnly" in cookie
    assert "SameSite=strict" in cookie
    assert TOKENS.user not in cookie
    assert browser.get("/api/v1/jobs").status_code == 200
    assert browser.get("/api/v1/internal/scrape-targets").status_code == 401


@pytest.mark.parametrize("token", ["", "wrong", "é", TOKENS.node])
def test_a_wrong_login_link_sets_no_cookie(browser, token):
    response = browser.get("/login", params={"token": token})
    problem(response, 401, "bad_token")
    assert "set-cookie" not in response.headers


@pytest.mark.parametrize(
    "target", ["//example.invalid", "https://example.invalid", "/\\x", "/\t/x", "/a\r\nX: y", ""]
)
def test_login_never_leads_to_another_site(browser, target):
    response = browser.get("/login", params={"token": TOKENS.user, "next": target})
    assert response.headers["location"] == "/"


def test_expired_and_altered_cookies_are_refused(browser):
    valid = TOKENS.cookie(int(time.time()) + 1000)
    for cookie in (TOKENS.cookie(1), valid.replace("1.", "1.9", 1), "1.x.y", TOKENS.user):
        headers = {"Cookie": f"{TOKENS.cookie_name}={cookie}"}
        assert browser.get("/api/v1/jobs", headers=headers).status_code == 401


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Site": "same-origin"}, 201),
        ({"Origin": "http://testserver"}, 201),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://testserver:9999"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://["}, 403),
        ({}, 403),
    ],
)
def test_a_cookie_changes_things_only_from_the_dashboard(browser, headers, status):
    browser.get("/login", params={"token": TOKENS.user})
    response = browser.post("/api/v1/jobs", json={"spec": spec()}, headers=headers)
    assert response.status_code == status


def test_a_malformed_heartbeat_is_a_problem(browser):
    response = browser.post("/api/v1/internal/heartbeats", content=b"{", headers=AS_NODE)
    problem(response, 422, "bad_value")


def test_the_reference_loads_nothing_from_another_host(browser):
    links = re.findall(r"""(?:src=|href=|url: )["']([^"']+)""", browser.get("/docs").text)
    local = [link for link in links if not link.startswith("data:")]
    assert len(local) == 3
    for link in local:
        assert link.startswith("/")
        assert browser.get(link).status_code == 200


def test_the_dashboard_is_served_for_its_pages_and_nothing_else(browser, tmp_path, monkeypatch):
    built = tmp_path / "dashboard"
    (built / "assets").mkdir(parents=True)
    (built / "index.html").write_text("page")
    (built / "assets" / "app-1.js").write_text("script")
    monkeypatch.setattr(installation, "DASHBOARD", built)
    for page in ("/", "/submit", "/jobs/abc"):
        response = browser.get(page)
        assert response.text == "page"
        assert "default-src 'self'" in response.headers["content-security-policy"]
    assert browser.get("/assets/app-1.js").text == "script"
    for path in ("/api/v1/nothing", "/assets/gone.js", "/assets/%2e%2e", "/%00", "/" + "x" * 999):
        problem(browser.get(path), 404, "not_found")
