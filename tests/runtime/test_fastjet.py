"""Jets, against the sequential recombination of their definition, done in numpy."""

import numpy as np
import pytest

from runtime.command import job_on
from runtime.table import Table

SOURCE = {
    "pythia8": {
        "events": 30,
        "settings": ["Beams:eCM = 2000", "Top:all = on", "PartonLevel:MPI = off"],
    }
}
POWERS = {"antikt": -1, "cambridge": 0, "kt": 1}
CHARGED = "Particle_status == 1 && Particle_charge != 0"


def _fastjet(name="fastjet", **parameters):
    return {"processor": "fastjet", "name": name, "parameters": parameters}


STEPS = [
    {"define": {"charged": CHARGED}},
    _fastjet(index="Particle_jetIdx"),
    _fastjet("kt", output="Kt", algorithm="kt", radius=0.6, min_pt=5, invisible=[-22]),
    _fastjet("tracks", output="Track", algorithm="cambridge", min_pt=3, select="charged"),
    _fastjet("fat", output="Fat", input="Jet", radius=1.5, min_pt=0),
]


@pytest.fixture(scope="module")
def table(module_command):
    outcome = module_command.run(job_on(0, *STEPS, input=SOURCE))
    logs = "".join(log.read_text() for log in outcome.out.glob("logs/*"))
    assert "FastJet" not in outcome.stdout + outcome.stderr + logs
    assert outcome.report["cutflow"] == []
    return Table.read(outcome.out / "all.root")


def _cluster(momenta, algorithm, radius, min_pt):
    """Each jet's four-momentum and the rows that it is made of, by falling pt."""
    pending = [(momentum, {row}) for row, momentum in enumerate(momenta)]
    jets = []
    while pending:
        px, py, pz, e = np.array([momentum for momentum, _ in pending]).T
        pt2 = px**2 + py**2
        mt2 = pt2 + np.maximum(e**2 - pz**2 - pt2, 0)
        rapidity, phi = np.sign(pz) * np.log((e + abs(pz)) ** 2 / mt2) / 2, np.arctan2(py, px)
        turn = np.pi - abs(np.pi - abs(phi[:, None] - phi))
        to_beam = pt2 ** POWERS[algorithm]
        apart = ((rapidity[:, None] - rapidity) ** 2 + turn**2) / radius**2
        distances = np.minimum.outer(to_beam, to_beam) * apart
        np.fill_diagonal(distances, to_beam)
        low, high = sorted(np.unravel_index(distances.argmin(), distances.shape))
        momentum, rows = pending.pop(high)
        if low == high:
            jets.append((momentum, rows))
        else:
            pending[low] = (pending[low][0] + momentum, pending[low][1] | rows)
    jets.sort(key=lambda jet: -np.hypot(*jet[0][:2]))
    return [jet for jet in jets if np.hypot(*jet[0][:2]) >= min_pt]


def _particles(table, event):
    parts = [table[f"Particle_{part}"][event] for part in ("px", "py", "pz", "e")]
    return np.array(parts, float).T


def _assert_jets(table, event, name, jets):
    px, py, pz, e = np.reshape([momentum for momentum, _ in jets], (-1, 4)).T
    pt = np.hypot(px, py)
    expected = {
        "pt": pt,
        "eta": np.arcsinh(pz / pt),
        "phi": np.arctan2(py, px),
        "mass": np.sqrt(np.maximum(e**2 - pt**2 - pz**2, 0)),
        "nConstituents": [len(rows) for _, rows in jets],
    }
    for quantity, values in expected.items():
        column = f"{name}_{quantity}"
        assert table.columns[column].counter == f"n{name}"
        np.testing.assert_allclose(table[column][event], values, 1e-5, 1e-5, err_msg=column)


def test_by_default_visible_final_particles_make_anti_kt_jets(table):
    for event, status in enumerate(table["Particle_status"]):
        visible = ~np.isin(abs(table["Particle_pdgId"][event]), [12, 14, 16])
        chosen = np.flatnonzero((status == 1) & visible)
        jets = _cluster(_particles(table, event)[chosen], "antikt", 0.4, 20)
        _assert_jets(table, event, "Jet", jets)
        owners = np.full(len(status), -1)
        for place, (_, rows) in enumerate(jets):
            owners[chosen[list(rows)]] = place
        np.testing.assert_array_equal(table["Particle_jetIdx"][event], owners)
    assert table["nJet"].mean() > 3


def test_the_algorithm_and_the_particles_can_be_chosen(table):
    for event, status in enumerate(table["Particle_status"]):
        momenta = _particles(table, event)
        no_photons = (status == 1) & (table["Particle_pdgId"][event] != 22)
        _assert_jets(table, event, "Kt", _cluster(momenta[no_photons], "kt", 0.6, 5))
        tracks = momenta[table["charged"][event] != 0]
        _assert_jets(table, event, "Track", _cluster(tracks, "cambridge", 0.4, 3))


def test_a_collection_given_by_pt_eta_and_phi_is_clustered(table):
    for event in range(len(table["nJet"])):
        pt, eta, phi, mass = (
            table[f"Jet_{part}"][event].astype(float) for part in ("pt", "eta", "phi", "mass")
        )
        e = np.hypot(pt * np.cosh(eta), mass)
        momenta = np.array([pt * np.cos(phi), pt * np.sin(phi), pt * np.sinh(eta), e]).T
        _assert_jets(table, event, "Fat", _cluster(momenta, "antikt", 1.5, 0))
    assert table["nFat"].sum() < table["nJet"].sum()


def test_threads_share_the_step_and_find_the_same_jets(command, table):
    outcome = command.run(job_on(0, *STEPS, input=SOURCE, execution={"threads": 3}), workers=1)
    assert Table.read(outcome.out / "all.root").differences(table) == []


def _towers(pt):
    flat = "RVecF(entry_, 0.f)"
    return {"define": {"T_pt": pt, "T_eta": flat, "T_phi": flat, "T_mass": flat}}


def test_no_particles_give_no_jets_and_a_momentum_that_is_not_finite_is_a_bad_event(command):
    towers = _towers("RVecF(entry_, entry_ == 2 ? NAN : 30.f)")
    outcome = command.run(
        job_on(4, towers, _fastjet(input="T"), execution={"on_bad_event": "skip"})
    )
    jets = Table.read(outcome.out / "all.root")["Jet_pt"]
    assert [list(pt) for pt in jets] == [[], [30], [90]]
    [skipped] = outcome.report["events"]["skipped"]
    assert "not finite" in skipped["cause"]


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ([_fastjet()], "Particle_{px,py,pz,e}"),
        ([_fastjet(input="T", algorithm="siscone")], "antikt, kt or cambridge"),
        ([_fastjet(input="T", radius=0)], "above 0"),
        ([_fastjet(input="T"), _fastjet("again", input="T")], "Jet exists already"),
    ],
)
def test_bad_parameters_refuse_the_job(command, steps, said):
    assert said in command.refusal(job_on(1, _towers("RVecF(entry_, 1.f)"), *steps))
