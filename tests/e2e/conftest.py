"""The service that the end-to-end tests share. A test leaves no job of its own running."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pytest
from e2e.harness import Service


@pytest.fixture(scope="session")
def service(
    hepherd: Path, tmp_path_factory: pytest.TempPathFactory, request: pytest.FixtureRequest
) -> Iterator[Service]:
    """Has 2 cores and 4 GiB. Its jobs may read the real event files, where there are any."""
    options = []
    with suppress(pytest.skip.Exception):
        options = ["--data", request.getfixturevalue("data")]
    service = Service(hepherd, tmp_path_factory.mktemp("service") / "state", *options)
    yield service
    service.stop()
