"""Tests that need big downloads. `make test-extras` installs those, and names this folder."""

from pathlib import Path

import pytest
from runtime.command import Command


@pytest.fixture(scope="session", autouse=True)
def _geant4_is_built(hepherd: Path) -> None:
    if not (hepherd.parents[1] / "libexec" / "plugins" / "geant4.so").exists():
        pytest.fail("the geant4 processor is missing: run 'make geant4'", pytrace=False)


@pytest.fixture
def command(hepherd: Path, tmp_path: Path) -> Command:
    return Command(hepherd, tmp_path)


@pytest.fixture(scope="module")
def module_command(hepherd: Path, tmp_path_factory: pytest.TempPathFactory) -> Command:
    """For a run that several tests look at."""
    return Command(hepherd, tmp_path_factory.mktemp("module"))
