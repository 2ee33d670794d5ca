"""Fixtures that every suite shares."""

import os
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def data() -> Path:
    """The folder of real event files, which are too large to keep in the project."""
    folder = Path(os.environ.get("HEPHERD_TEST_DATA") or PROJECT.parent / "shared" / "data")
    if not folder.is_dir():
        pytest.skip(f"no real event files in {folder}: set HEPHERD_TEST_DATA to their folder")
    return folder.resolve()


@pytest.fixture(scope="session")
def hepherd() -> Path:
    """The command as users run it."""
    command = PROJECT / "build" / "bin" / "hepherd"
    if not command.exists():
        pytest.fail(f"{command} is missing: run 'make build'", pytrace=False)
    return command
