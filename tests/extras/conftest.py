"""Tests that need big downloads or servers. `make test-extras` installs those, and runs these."""

from pathlib import Path

import pytest
from runtime.conftest import command, inputs, module_command, sample, sample_file

__all__ = ["command", "inputs", "module_command", "sample", "sample_file"]


@pytest.fixture(scope="module", autouse=True)
def _geant4_is_built(hepherd: Path, request: pytest.FixtureRequest) -> None:
    plugin = hepherd.parents[1] / "libexec" / "plugins" / "geant4.so"
    if request.path.name.startswith("test_geant4") and not plugin.exists():
        pytest.fail("the geant4 processor is missing: run 'make geant4'", pytrace=False)
