"""The API and the use cases in this process, on a real PostgreSQL and a real Redis."""

import secrets
from collections.abc import Iterator
from pathlib import Path

import psycopg
import pytest
from backend.cluster import TOKENS, Cluster
from fastapi import FastAPI
from fastapi.testclient import TestClient
from sqlalchemy import text

from hepherd.alarm import Alarm
from hepherd.api.app import create_app
from hepherd.db.tables import UserRow
from hepherd.domain.callers import FIRST_ADMIN, Role
from hepherd.nudges import Nudges
from hepherd.services.database import Database
from hepherd.services.deployment import Deployment
from hepherd.up import stores
from hepherd.up.state import StateFolder
from hepherd.up.supervisor import Supervisor


@pytest.fixture(scope="session")
def store_urls(tmp_path_factory: pytest.TempPathFactory) -> Iterator[tuple[str, str]]:
    """PostgreSQL's and Redis's."""
    state = StateFolder(tmp_path_factory.mktemp("stores"))
    with Supervisor(state, Alarm()) as supervisor:
        redis = stores.start_redis(supervisor, state)
        yield stores.start_postgres(supervisor, state).url, redis.url


@pytest.fixture
def deployment(store_urls: tuple[str, str], tmp_path: Path) -> Iterator[Deployment]:
    """Empty, with one data root that holds `a.root` and `b.root`."""
    database = Database(store_urls[0])
    database.migrate()
    with database.transaction() as session:
        session.execute(text("TRUNCATE users, nodes, throttles, audit CASCADE"))
        session.add(UserRow(name=FIRST_ADMIN, role=Role.ADMIN, max_priority=1000))
    storage, root = tmp_path / "storage", tmp_path / "data"
    storage.mkdir()
    root.mkdir()
    (root / "a.root").touch()
    (root / "b.root").touch()
    yield Deployment(database, Nudges(store_urls[1]), storage, (root,))
    database.close()


@pytest.fixture
def blank_database(store_urls: tuple[str, str]) -> Iterator[Database]:
    """Has no table at all."""
    name = f"blank_{secrets.token_hex(4)}"
    with psycopg.connect(store_urls[0], autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    database = Database(f"{store_urls[0].rpartition('/')[0]}/{name}")
    yield database
    database.close()


@pytest.fixture(scope="session")
def client() -> Iterator[TestClient]:
    with TestClient(create_app(), follow_redirects=False) as client:
        yield client


@pytest.fixture
def app(client: TestClient, deployment: Deployment) -> FastAPI:
    """With nothing left of the settings that an earlier test gave it."""
    state = client.app.state
    state.deployment, state.tokens, state.public_url, state.oidc = deployment, TOKENS, None, None
    return client.app


@pytest.fixture
def browser(app: FastAPI) -> TestClient:
    """Sends no token, and has no cookie yet."""
    return TestClient(app, follow_redirects=False)


@pytest.fixture
def api(client: TestClient, app: FastAPI) -> TestClient:
    """Sends the first admin's token."""
    client.headers["Authorization"] = f"Bearer {TOKENS.user}"
    return client


@pytest.fixture
def cluster(api: TestClient, deployment: Deployment) -> Cluster:
    return Cluster(api, deployment)
