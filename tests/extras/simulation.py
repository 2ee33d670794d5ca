"""Jobs and inputs for the geant4 processor."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import awkward as ak
import uproot
from benchmarks.bare_geant4 import GEOMETRY
from runtime.command import Job, Outcome
from runtime.table import Table

type Particle = dict[str, float]

GUN = {"particle": "e-", "energy": 0.1, "position": [30, 30, -100]}
CELLS = {
    "Scintillator": {"cells": {"layer": "Layer", "row": "Row", "column": "Tile"}},
    "Lead": {"cells": {}},
}


def geant4(**parameters: Any) -> Job:
    """A step; by default, in the example calorimeter."""
    return {"processor": "geant4", "parameters": {"geometry": str(GEOMETRY)} | parameters}


def particle(pdg_id: int, pz: float, **others: float) -> Particle:
    """By default it is final, and starts in front of tile (4, 4) of the example."""
    at = {"vx": 30.0, "vy": 30.0, "vz": -100.0}
    values = {"px": 0.0, "py": 0.0, "pz": pz} | at | others
    status = values.pop("status", 1)
    return {"pdgId": pdg_id, "status": status} | {k: float(v) for k, v in values.items()}


def write_events(
    path: Path, events: Sequence[Sequence[Particle]], order: Sequence[int] | None = None
) -> Path:
    """`id` is each event's place in `events`, whatever the order in the file."""
    ids = ak.Array(range(len(events)) if order is None else order)
    particles = ak.Array(events)[ids]
    with uproot.recreate(path) as file:
        tree = file.mktree("Events", {"id": "int64", "Particle": particles.type.content})
        tree.extend({"id": ids, "Particle": particles})
    return path


def written(outcome: Outcome) -> Table:
    [stream] = outcome.report["streams"]
    return Table.read(outcome.out / f"{stream}.root")
