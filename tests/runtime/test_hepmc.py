"""HepMC 2 and 3: every event and particle arrives, where the library alone would drop some."""

import json

import awkward as ak
import pytest

from runtime.command import job_on, job_on_files
from runtime.event_text import (
    SAMPLES,
    assert_has,
    events_of,
    particles_of,
    read_hepmc,
    texts_of,
)

REAL = ["events.eeH.hepmc3", "events.eeH.hepmc3.zst", "pythia6.dat", "test.hepmc"]
PDF = {"id1": 11, "id2": -11, "x1": 1, "x2": 0.5, "scale": 91.2, "xf2": 0.125, "set2": 8}


def _sample(version):
    return SAMPLES / f"version{version}.hepmc"


def test_real_files_give_what_their_lines_and_the_manifest_say(command, data):
    manifest = {facts["name"]: facts for facts in json.loads((data / "manifest.json").read_text())}
    events = events_of(command.run(job_on_files([data / name for name in REAL]))).to_list()
    for name in REAL:
        facts = manifest[name]
        own, events = events[: facts["entries"]], events[facts["entries"] :]
        assert sum(event["nParticle"] for event in own) == facts["particles"]
        if cut := facts["cut"]:
            assert sum(event["nParticle"] > cut["threshold"] for event in own) == cut["passing"]
        order = sorted if facts["format"] == "HepMC2" else list
        expected = read_hepmc(data / name.removesuffix(".zst"))
        assert [order(particles_of(event)) for event in own] == list(map(order, expected)), name
    assert events == []


@pytest.fixture(scope="module")
def samples(module_command):
    return {version: module_command.run(job_on(_sample(version))) for version in (2, 3)}


def test_version_3_arrives_in_gev_and_mm_with_its_graph_and_attributes(samples):
    events = events_of(samples[3])
    assert events.eventNumber.to_list() == [5_000_000_000, 2, 3]
    assert events.weight.to_list() == [2.5, -1, 1]
    assert ak.nan_to_none(events.weight_muR___2).to_list() == [1.25, -0.5, None]
    assert events.crossSection.to_list() == [12.5, 12, 0]
    assert events.scale.to_list() == [91.2, -1, -1]
    assert events.attributes.to_list() == [
        r"0 remark two\|lines",
        "0 GenCrossSection 12 0.25 2 30 11 0.5",
        "",
    ]
    # The second event states no units, and must not get those of the first.
    assert events.Particle_e.to_list() == [[45.6, 45.6, 91.2, *[45.6] * 4], [10, 9.1], []]
    first = {
        "Particle_mother1": [-1, -1, 0, 2, 2, 3, 3],
        "Particle_mother2": [-1, -1, 1, -1, -1, 4, 4],
        "Particle_daughter1": [2, 2, 3, 5, 5, -1, -1],
        "Particle_daughter2": [-1, -1, 4, 6, 6, -1, -1],
        "Particle_color1": [0, 0, 0, 501, 0, 0, 0],
        "Particle_color2": [0, 0, 0, 0, 501, 0, 0],
        "Particle_vx": [10, 10, 10, 10, 10, 15, 15],
        "Particle_vt": [40, 40, 40, 40, 40, 50, 50],
        "Particle_vertexIdx": [-1, -1, 0, 1, 1, 2, 2],
        "Vertex_status": [7, 0, 0],
    }
    assert_has(events[:1], [first | {f"pdf_{name}": value for name, value in PDF.items()}])
    [header] = texts_of(samples[3], "hepmc_header")
    assert _sample(3).read_text().startswith(header + "E ")


def test_version_2_keeps_lone_anticolours_and_vertices_with_an_empty_side(samples):
    events = events_of(samples[2])
    assert events.Particle_pdgId.to_list() == [[11, -11, 23, 2, -2], [13, -13], [22]]
    assert events.weight.to_list() == [2.5, 1, 1]
    assert ak.nan_to_none(events.weight_Alt_1).to_list() == [1.25, 0.5, None]
    first = {
        "Particle_color1": [0, 0, 0, 501, 0],
        "Particle_color2": [0, 0, 0, 0, 501],
        "Particle_vy": [0, 0, 0, 2, 2],
        "nMPI": 3,
        "processId": 221,
        "alphaS": 0.118,
        "crossSectionError": 0.5,
    }
    assert_has(events[:1], [first | {f"pdf_{name}": value for name, value in PDF.items()}])
    gun = {"Particle_pz": [10, -10], "Particle_vx": [10, 10], "Particle_mother1": [-1, -1]}
    assert_has(events[1:2], [gun])
    names = {tuple(line.split()[:2]) for line in events.attributes[0].splitlines()}
    assert {("0", "GenHeavyIon"), ("0", "random_states"), ("3", "theta"), ("-2", "weights")} < names


@pytest.mark.parametrize("version", [2, 3])
def test_the_last_event_is_never_dropped_however_the_file_is_saved(
    command, samples, tmp_path, version
):
    text = _sample(version).read_bytes()
    spread = (
        line.replace(b" ", b" \t ") if line[:1] in b"EPVU" else line for line in text.split(b"\n")
    )
    forms = [
        b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"),
        b" \n\n".join(spread),
        text[: text.rindex(b"HepMC::")],
        text.rstrip(),
        b"A generator's banner\n" + text + b"Events written: 3\n",
    ]
    for number, content in enumerate([*forms, text + text]):
        (tmp_path / f"{number}.txt").write_bytes(content)
    outcome = command.run(job_on_files([tmp_path / "*.txt"]))
    expected = ak.concatenate([events_of(samples[version])] * (len(forms) + 2))
    assert ak.array_equal(events_of(outcome), expected, equal_nan=True)


@pytest.mark.parametrize(("version", "end"), [(3, "0.1 1"), (2, "105 1 0 0 0 0\n")])
def test_a_file_cut_inside_an_event_fails_the_job(command, tmp_path, version, end):
    """The first is cut inside its last number, and so still parses."""
    text = _sample(version).read_text()
    (tmp_path / "cut").write_text(text[: text.index(end) + len(end)])
    assert "inside its event 1," in command.attempt(job_on(tmp_path / "cut")).failure(
        "truncated_input"
    )


DAMAGE = [
    (3, "P 4 3 2 27360", "P 4 3 2 273x0", "'273x0' where a number belongs"),
    (3, "P 4 3 2 27360", "P 4 3 2 273 60", "wrong number of fields"),
    (3, "[4,5]", "[4,9]", "lists no particles"),
    (3, "P 6 -3", "P 6 -8", "cannot link"),
    (3, "U MEV", "U KEV", "its units"),
    (3, "W 2.5 1.25", "W 2.5 x", "weights"),
    (2, "V -1 0 0 0 0 0 2 1 0\n", "", "before any vertex"),
    (2, "0.5 1.5 -2", "0.5 1.5 -5", "the vertex -5"),
    (2, "P 2 -11 0 0 -45.6 45.6 0 4 0 0 -1 0\n", "", "lacks 1 of its particles"),
]


def test_damage_that_the_library_would_accept_or_crash_on_costs_one_event(command, tmp_path):
    files = [tmp_path / str(number) for number in range(len(DAMAGE))]
    for path, (version, good, bad, _) in zip(files, DAMAGE, strict=True):
        path.write_text(_sample(version).read_text().replace(good, bad, 1))
    streams = {"all": {"keep": ["eventNumber"]}}
    job = job_on_files(files) | {"streams": streams, "execution": {"on_bad_file": "skip"}}
    outcome = command.run(job)
    assert events_of(outcome).eventNumber.to_list() == [2, 3] * len(DAMAGE)
    skipped = outcome.report["inputs"]["skipped"]
    assert [(skip["file"], skip["entries"]) for skip in skipped] == [
        (str(f), [0, 1]) for f in files
    ]
    for skip, (*_, phrase) in zip(skipped, DAMAGE, strict=True):
        assert phrase in skip["cause"]
