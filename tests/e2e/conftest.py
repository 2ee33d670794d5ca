"""The service that the end-to-end tests share. A test leaves no job of its own running."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pytest
from e2e.chromium import chromium
from e2e.harness import Service
from e2e.pages import watched_page
from playwright.sync_api import Browser, Page


@pytest.fixture(scope="session")
def data_root(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A folder that the service's jobs may read."""
    return tmp_path_factory.mktemp("data")


@pytest.fixture(scope="session")
def service(
    hepherd: Path,
    data_root: Path,
    tmp_path_factory: pytest.TempPathFactory,
    request: pytest.FixtureRequest,
) -> Iterator[Service]:
    """Has 2 cores and 4 GiB. Its jobs may read the real event files, where there are any."""
    options = []
    with suppress(pytest.skip.Exception):
        options = ["--data", request.getfixturevalue("data")]
    service = Service(
        hepherd, tmp_path_factory.mktemp("service") / "state", *options, "--data", data_root
    )
    yield service
    service.stop()


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    with chromium() as browser:
        yield browser


@pytest.fixture
def signed_out_page(browser: Browser, service: Service) -> Iterator[Page]:
    with watched_page(browser, service) as page:
        yield page


@pytest.fixture
def page(signed_out_page: Page, service: Service) -> Page:
    signed_out_page.goto(service.login_url)
    return signed_out_page
