"""Accounts for tests, made and used through the routes."""

from typing import Any

from backend.cluster import Json
from fastapi.testclient import TestClient
from httpx import Response
from sqlalchemy import text

from hepherd.services.deployment import Deployment

PASSWORD = "muons in the café"
OWN_PAGE = {"Sec-Fetch-Site": "same-origin"}


def visitor(api: TestClient, address: str = "127.0.0.1", **headers: str) -> TestClient:
    """Has its own cookies. `address` is only what the app is told: no socket is opened."""
    return TestClient(api.app, follow_redirects=False, headers=headers, client=(address, 1))


def holder(api: TestClient, token: str) -> TestClient:
    return visitor(api, Authorization=f"Bearer {token}")


def issue(api: TestClient, route: str = "tokens", **wanted: object) -> Json:
    response = api.post(f"/api/v1/{route}", json={"name": "test", **wanted})
    return dict(response.raise_for_status().json())


def person(api: TestClient, name: str, **account: object) -> TestClient:
    """A new account, and a client with its token."""
    api.post("/api/v1/users", json={"name": name, **account}).raise_for_status()
    return holder(api, issue(api, owner=name)["token"])


def log_in(client: TestClient, name: str, password: str = PASSWORD) -> Response:
    """As the dashboard does."""
    login = {"name": name, "password": password}
    return client.post("/api/v1/login/session", json=login, headers=OWN_PAGE)


def session_of(api: TestClient, name: str) -> TestClient:
    browser = visitor(api, **OWN_PAGE)
    log_in(browser, name).raise_for_status()
    return browser


def who(client: TestClient) -> str:
    """The caller's name, or the code of the refusal."""
    body = client.get("/api/v1/me").json()
    return str(body.get("name") or body["code"])


def items(client: TestClient, route: str, **query: Any) -> list[Json]:
    return list(client.get(f"/api/v1/{route}", params=query).raise_for_status().json()["items"])


def expire(deployment: Deployment, table: str) -> None:
    with deployment.database.transaction() as session:
        session.execute(text(f"UPDATE {table} SET expires_at = now()"))


def all_stored(deployment: Deployment) -> str:
    """Every row of every table, as text."""
    with deployment.database.transaction() as session:
        return str(session.scalar(text("SELECT schema_to_xml('public', true, true, '')::text")))
