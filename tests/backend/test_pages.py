"""What a browser opens without logging in."""

import re

from backend.cluster import problem

from hepherd import installation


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
    for page in (
        "/",
        "/submit",
        "/approve",
        "/jobs/abc",
        "/compare",
        "/cluster",
        "/account",
        "/admin",
    ):
        response = browser.get(page)
        assert response.text == "page"
        policy = response.headers["content-security-policy"]
        assert "default-src 'self'" in policy
        assert "unsafe" not in policy
    assert browser.get("/assets/app-1.js").text == "script"
    for path in ("/api/v1/nothing", "/assets/gone.js", "/assets/%2e%2e", "/%00", "/" + "x" * 999):
        problem(browser.get(path), 404, "not_found")
