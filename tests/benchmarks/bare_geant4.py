"""Geant4 without hepherd: `programs/showers.cpp`, and the job that does the same."""

import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from ruamel.yaml import YAML

from benchmarks.case import WrongOutputError
from benchmarks.toolchain import PROJECT, TOOLS, WORK, compiler, output_of

EXAMPLE = PROJECT / "examples" / "calorimeter"
GEOMETRY = EXAMPLE / "calorimeter.gdml"
_LIBRARIES = (
    "G4gdml G4physicslists G4run G4event G4digits_hits G4track G4particles G4geometry G4intercoms"
    " G4global G4ptl CLHEP xerces-c"
)


def shower_job(particle: str, gev: float, events: int) -> dict[str, Any]:
    """The example, with another beam."""
    job = YAML(typ="safe").load(EXAMPLE / "electrons.yaml")
    job["input"]["events"] = events
    parameters = job["steps"][0]["parameters"]
    parameters["geometry"] = str(GEOMETRY)
    parameters["gun"] |= {"particle": particle, "energy": gev}
    return job


@dataclass(frozen=True)
class Showers:
    """A value for each event of the quantities that both programs give."""

    quantities: dict[str, np.ndarray]

    @classmethod
    def of_columns(cls, columns: Any) -> Self:
        hits = zip(columns["ScintillatorHit_layer"], columns["ScintillatorHit_energy"], strict=True)
        layers = [np.average(layer, weights=energy) if len(layer) else 0 for layer, energy in hits]
        names = "Scintillator_energy", "Lead_energy", "nScintillatorHit"
        return cls({name: columns[name] for name in names} | {"mean layer": np.array(layers)})

    def disagreements(self, other: Self) -> list[str]:
        """The quantities whose means are more than four standard errors apart."""
        found = []
        for name, ours in self.quantities.items():
            theirs = other.quantities[name]
            error = np.sqrt(ours.var() / len(ours) + theirs.var() / len(theirs))
            if not abs(ours.mean() - theirs.mean()) <= 4 * error:
                found.append(f"{name}: {ours.mean():g} against {theirs.mean():g} +- {error:g}")
        return found


class BareRun:
    """Starts at once. Its output goes to a file, as a full pipe would hold it up."""

    def __init__(
        self, folder: Path, particle: str, gev: float, events: int, threads: int = 0, seed: int = 1
    ) -> None:
        self._log = folder / f"showers-{particle}-{threads}-{seed}.log"
        arguments = map(str, (GEOMETRY, particle, gev, events, threads, seed))
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [_program(), *arguments], env=_data_folders(), stdout=log, stderr=log
            )

    def wait(self) -> tuple[float, Showers]:
        """The seconds that its event loop took, and its results. It also sets `cpu_seconds`."""
        if self._process.wait() != 0:
            raise WrongOutputError(self._log.read_text()[-2000:])
        _, _, results = self._log.read_text().rpartition("seconds ")
        times, *rows = results.splitlines()
        seconds, self.cpu_seconds = map(float, times.split())
        values = np.array([row.split()[1:] for row in rows if row.startswith("event ")], float)
        names = "Scintillator_energy", "Lead_energy", "nScintillatorHit", "mean layer"
        return seconds, Showers(dict(zip(names, values.T, strict=True)))


@cache
def _program() -> Path:
    source = Path(__file__).parent / "programs" / "showers.cpp"
    built = WORK / "programs" / "showers"
    newest_input = max(source.stat().st_mtime, (TOOLS / "geant4-config").stat().st_ctime)
    if not built.exists() or built.stat().st_mtime < newest_input:
        built.parent.mkdir(parents=True, exist_ok=True)
        headers = TOOLS.parent / "include" / "Geant4"
        libraries = [f"-l{name}" for name in _LIBRARIES.split()]
        output_of(compiler(), "-O3", "-isystem", headers, source, "-o", built, *libraries)
    return built


@cache
def _data_folders() -> dict[str, str]:
    """The variables that activating the toolchain would set."""
    script = 'for file in "$CONDA_PREFIX"/etc/conda/activate.d/*geant4*.sh; do . "$file"; done; env'
    printed = subprocess.check_output(
        ["/bin/sh", "-c", script], env={"CONDA_PREFIX": str(TOOLS.parent)}, text=True
    )
    return dict(line.split("=", 1) for line in printed.splitlines() if line.startswith("G4"))
