"""`processor: pythia8` on LHE events: their record, their weights, vetoes and the cross-section."""

import awkward as ak
import numpy as np
import pytest

from runtime.command import job_on, job_on_files
from runtime.event_text import SAMPLES, events_of, numbered_lhe, read_with_pylhe

EVENTS = 60
WEIGHTS = 1 + np.arange(EVENTS) % 3
LEPTON_BEAMS = ["PDF:lepton = off"]
MLM = [
    "JetMatching:merge = on",
    "JetMatching:setMad = off",
    "JetMatching:qCut = 8",
    "JetMatching:coneRadius = 1",
    "JetMatching:etaJetMax = 10",
    "JetMatching:nJetMax = 2",
    "JetMatching:exclusive = 1",
]
FXFX = [
    *MLM[:2],
    "JetMatching:doFxFx = on",
    "JetMatching:qCut = 20",
    "JetMatching:qCutME = 10",
    "JetMatching:nJetMax = 1",
    "JetMatching:coneRadius = 1",
    "JetMatching:etaJetMax = 1000",
    "SpaceShower:pTmaxMatch = 1",
    "TimeShower:pTmaxMatch = 1",
]


def _shower(*settings):
    return {"processor": "pythia8", "parameters": {"settings": list(settings)}}


def _lhe(folder, text, name="events.lhe"):
    (folder / name).write_text(text)
    return folder / name


def test_the_shower_takes_the_place_of_the_hard_process_which_is_kept(command, tmp_path):
    bands = ["UncertaintyBands:doVariations = on", "UncertaintyBands:List = {up fsr:muRfac=0.5}"]
    steps = [_shower(*LEPTON_BEAMS, *bands, "Beams:frameType = 4"), {"processor": "fastjet"}]
    outcome = command.run(job_on(_lhe(tmp_path, numbered_lhe(range(EVENTS))), *steps))
    events = events_of(outcome)
    assert events.LHEParticle_pdgId.to_list() == [[11, -11, 2, -2]] * EVENTS
    assert events.nLHEParticle.to_list() == [4] * EVENTS
    assert events.processId.to_list() == list(range(EVENTS))
    final = events.Particle_status == 1
    assert ak.min(ak.sum(final, axis=1)) > 4
    assert len(set(events.nParticle)) > 10
    np.testing.assert_allclose(ak.sum(events.Particle_e[final], axis=1), 91.2, rtol=1e-4)
    hard = events.Particle_px[(events.Particle_status == 23) & (events.Particle_pdgId == 2)]
    np.testing.assert_allclose(hard[:, 0], 27.36, rtol=1e-3)
    assert ak.mean(events.nJet) > 1

    assert events.weight.to_list() == WEIGHTS.tolist()
    assert events.weight_up.to_list() == [number + 0.5 for number in range(EVENTS)]
    ratios = events.weight_up_ / events.weight
    assert len(set(ratios)) > EVENTS // 2
    assert ak.mean(ratios) == pytest.approx(1, abs=0.2)
    assert outcome.report["cross_section"]["value_pb"] == pytest.approx(2)


@pytest.mark.parametrize(("strategy", "total_pb"), [(-4, 2), (3, 7)])
def test_vetoed_events_count_in_the_cross_section(command, tmp_path, strategy, total_pb):
    source = _lhe(tmp_path, numbered_lhe(range(EVENTS), strategy=strategy))
    outcome = command.run(job_on(source, _shower(*LEPTON_BEAMS, *MLM)))
    kept = events_of(outcome).processId.to_numpy()
    assert 5 < len(kept) < EVENTS - 5
    report = outcome.report
    assert [(line["name"], line["passed"]) for line in report["cutflow"]] == [
        ("pythia8", len(kept))
    ]
    found = report["cross_section"]
    assert found["value_pb"] == pytest.approx(total_pb * WEIGHTS[kept].sum() / WEIGHTS.sum())
    assert (found["events"], found["sum_of_weights"]) == (EVENTS, WEIGHTS[kept].sum())


@pytest.mark.lengthy
def test_a_merged_sample_is_showered_alike_by_any_workers_and_from_any_event(command, data):
    source = data / "pylhe-testfile-madgraph-2.2.1-Z-fxfx.lhe.gz"
    steps = [_shower(*FXFX), {"define": {"entry": "entry_"}}]
    one = command.run(job_on_files([source], *steps, max_events=150), workers=1)
    three = command.run(job_on_files([source], *steps, max_events=150), workers=3)
    events = events_of(one)
    assert ak.array_equal(events_of(three), events)
    assert three.report["cross_section"] == pytest.approx(one.report["cross_section"])
    job = job_on_files([source], *steps, first_event=100, max_events=50)
    late = command.run(job | {"execution": {"threads": 2}}, workers=1)
    assert ak.array_equal(events_of(late), events[events.entry >= 100])

    assert 50 < len(events) < 140
    weights = np.array([event["weight"] for event in read_with_pylhe(source)])[events.entry]
    assert min(weights) < 0
    assert events.weight.to_list() == weights.tolist()
    assert one.report["cross_section"]["value_pb"] == pytest.approx(weights.sum() / 150)


def test_an_event_that_pythia_cannot_take_is_a_bad_event(command, tmp_path):
    text = numbered_lhe(range(3)).replace("2 1 1 2 501", "2 1 3 3 501", 1)
    outcome = command.attempt(job_on(_lhe(tmp_path, text), _shower(*LEPTON_BEAMS)))
    assert outcome.exit_code == 1
    assert "mothers of particle 2" in outcome.report["error"]["message"]


def test_what_cannot_be_showered_is_refused(command, tmp_path):
    source = _lhe(tmp_path, numbered_lhe(range(3)))
    other = _lhe(tmp_path, numbered_lhe(range(3), beams="11 -11 100 100"), "other.lhe")
    own_process = _shower("WeakSingleBoson:ffbar2gmZ = on")
    assert "Pythia's own processes" in command.refusal(job_on(source, own_process))
    assert "differ in their beams" in command.refusal(job_on_files([source, other], _shower()))
    assert "HepMC" in command.refusal(job_on(SAMPLES / "version3.hepmc", _shower()))
