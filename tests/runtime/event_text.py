"""LHE and HepMC files for tests, and what readers other than hepherd's find in them."""

import gzip
import lzma
from collections.abc import Callable
from pathlib import Path
from typing import Any

import awkward as ak
import cramjam
import pylhe
import uproot

from runtime.command import Outcome

type Event = dict[str, Any]

# The fuzzer starts from these too.
SAMPLES = Path(__file__).parents[2] / "worker-runtime" / "fuzz" / "seeds"
CODECS: dict[str, Callable[[bytes], bytes]] = {
    "gzip": gzip.compress,
    "zstd": lambda content: bytes(cramjam.zstd.compress(content)),
    "xz": lambda content: lzma.compress(content, preset=0),
}
MOMENTA = ("px", "py", "pz", "e", "mass")


def events_of(outcome: Outcome, stream: str = "all") -> ak.Array:
    assert outcome.exit_code == 0, outcome.stderr
    with uproot.open(outcome.out / f"{stream}.root") as file:
        return file["Events"].arrays()


def texts_of(outcome: Outcome, name: str) -> list[str]:
    with uproot.open(outcome.out / "all.root") as file:
        keys = sorted(file.keys(filter_name=name), key=lambda key: int(key.split(";")[1]))
        return [str(file[key]) for key in keys]


def assert_has(events: ak.Array, expected: list[Event]) -> None:
    """In the columns that `expected` has."""
    assert len(events) == len(expected)
    for name in expected[0]:
        assert events[name].to_list() == [event[name] for event in expected], name


def numbered_lhe(numbers: range, beams: str = "11 -11 45.6 45.6", strategy: int = -4) -> str:
    """e+ e- to two quarks, with the number as each event's process. The weights are 1, 2 and 3."""
    events = (
        f"<event>\n4 {number} {1 + number % 3} 91.2 0.0078 0.118\n"
        "11 -1 0 0 0 0 0 0 45.6 45.6 0 0 9\n-11 -1 0 0 0 0 0 0 -45.6 45.6 0 0 9\n"
        "2 1 1 2 501 0 27.36 0 36.48 45.6 0 0 9\n-2 1 1 2 0 501 -27.36 0 -36.48 45.6 0 0 9\n"
        f"# event {number}\n<rwgt><wgt id='up'>{number}.5</wgt></rwgt>\n</event>\n"
        for number in numbers
    )
    return (
        f'<LesHouchesEvents version="3.0">\n<!-- from {numbers.start} -->\n'
        f"<init>\n{beams} 0 0 0 0 {strategy} 1\n7 0.1 3 1\n</init>\n"
        f"{''.join(events)}</LesHouchesEvents>\n"
    )


def read_with_pylhe(path: Path) -> list[Event]:
    names = {"pdgId": "id", "mass": "m"}
    copied = ("pdgId", "status", "color1", "color2", *MOMENTA, "lifetime", "spin")
    events = []
    for event in pylhe.LHEFile.fromfile(path).events:
        info, particles = event.eventinfo, event.particles
        events.append(
            {
                "nParticle": info.nparticles,
                "processId": info.pid,
                "weight": info.weight,
                "scale": info.scale,
                "alphaQED": info.aqed,
                "alphaS": info.aqcd,
                "Particle_mother1": [particle.mother1 - 1 for particle in particles],
                "Particle_mother2": [particle.mother2 - 1 for particle in particles],
            }
            | {f"Particle_{q}": [getattr(p, names.get(q, q)) for p in particles] for q in copied}
            | {f"weight_{name}": value for name, value in event.weights.items()}
        )
    return events


def read_hepmc(path: Path) -> list[list[tuple[Any, ...]]]:
    """Each event's particles in the file's order, as `particles_of` gives them."""
    text = path.read_text()
    read = _read_version_3 if "HepMC::Asciiv3" in text else _read_version_2
    events = text.split("\nE ")[1:]
    return [read([line.split() for line in event.splitlines() if line]) for event in events]


def particles_of(event: Event) -> list[tuple[Any, ...]]:
    """Code, status, momentum, colours, and the sorted energies of the mothers."""
    columns = [event[f"Particle_{q}"] for q in ("pdgId", "status", *MOMENTA, "color1", "color2")]
    incoming: dict[int, list[float]] = {}
    for vertex, energy in zip(event["Particle_endVertexIdx"], event["Particle_e"], strict=True):
        if vertex >= 0:
            incoming.setdefault(vertex, []).append(energy)
    mothers = [sorted(incoming.get(vertex, [])) for vertex in event["Particle_vertexIdx"]]
    return list(zip(*columns, mothers, strict=True))


def _read_version_3(lines: list[list[str]]) -> list[tuple[Any, ...]]:
    rows = {line[1]: line for line in lines if line[0] == "P"}
    incoming = {line[1]: line[3].strip("[]").split(",") for line in lines if line[0] == "V"}
    incoming |= {name: [name] for name in rows} | {"0": []}
    attributes = {(line[1], line[2]): line[3] for line in lines if line[0] == "A"}
    return [
        (
            int(row[3]),
            int(row[9]),
            *map(float, row[4:9]),
            *(int(attributes.get((name, flow), 0)) for flow in ("flow1", "flow2")),
            sorted(float(rows[mother][7]) for mother in incoming[row[2]]),
        )
        for name, row in rows.items()
    ]


def _read_version_2(lines: list[list[str]]) -> list[tuple[Any, ...]]:
    rows = [line for line in lines if line[0] == "P"]
    particles = []
    for line in lines:
        if line[0] == "V":
            vertex = line[1]
            mothers = sorted(float(row[6]) for row in rows if row[11] == vertex)
        elif line[0] == "P":
            flows = dict(zip(line[13::2], map(int, line[14::2]), strict=True))
            values = (int(line[2]), int(line[8]), *map(float, line[3:8]))
            colours = flows.get("1", 0), flows.get("2", 0)
            particles.append((*values, *colours, [] if line[11] == vertex else mothers))
    return particles
