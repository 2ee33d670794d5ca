"""A shower depends on its seed and its event, and on nothing else."""

import numpy as np
import pytest
from benchmarks.bare_geant4 import shower_job
from extras.simulation import CELLS, geant4, particle, write_events, written
from runtime.command import job_on_files
from runtime.gate import Gate

SHOWERS = 500
JOB = shower_job("e-", 1, SHOWERS)


@pytest.fixture(scope="module")
def showers(module_command):
    return written(module_command.run(JOB, workers=1))


def test_showers_are_identical_with_one_and_four_workers(command, showers):
    outcome = command.run(JOB, workers=4)
    assert all(worker["events"] > 0 for worker in outcome.report["workers"])
    assert len(showers["Lead_energy"]) == SHOWERS
    assert written(outcome).differences(showers) == []


def test_showers_are_identical_after_a_killed_worker(command, showers, tmp_path):
    gate = Gate(tmp_path, entry=SHOWERS // 2)
    with command.launch(JOB | {"steps": [*JOB["steps"], gate.step]}, "--workers", "4") as running:
        gate.next_arrival(running).kill()
        gate.next_arrival(running)
        gate.open()
        outcome = running.wait()
    assert sum(worker["restarts"] for worker in outcome.report["workers"]) == 1
    assert written(outcome).differences(showers) == []


def test_a_serial_run_in_another_geant4s_environment_gives_the_same_showers(command, showers):
    foreign = ["env", "G4LEDATA=/nonexistent", "G4ENSDFSTATEDATA=/nonexistent"]
    outcome = command.attempt(shower_job("e-", 1, 30), "--workers", "0", under=foreign)
    assert outcome.exit_code == 0, outcome.stderr
    assert written(outcome).differences(showers.rows(slice(30))) == []


def test_no_two_showers_are_equal_even_between_seeds(command, showers):
    others = written(command.run(shower_job("e-", 1, 50) | {"seed": 2}))
    hits = [*showers["ScintillatorHit_energy"], *others["ScintillatorHit_energy"]]
    assert len({energies.tobytes() for energies in hits}) == SHOWERS + 50


@pytest.mark.parametrize(
    ("settings", "count"),
    [({}, 360), ({"physics_list": "QGSP_BIC_EMZ", "magnetic_field": [0.5, 0, 1]}, 48)],
    ids=["default", "in a field"],
)
def test_a_shower_does_not_depend_on_those_before_it(command, tmp_path, settings, count):
    kinds = [11, 22, -211, 211, 2212, 2112, 130, -321, -2212, 13, 1000020040, 1000060120]
    random = np.random.default_rng(1)
    events = [[particle(kinds[n % len(kinds)], random.uniform(0.2, 6))] for n in range(count)]

    def simulate(order, workers):
        source = write_events(tmp_path / "events.root", events, order)
        job = job_on_files([source], geant4(detectors=CELLS, **settings), event_id=["id"])
        table = written(command.run(job, workers))
        return table.rows(np.argsort(table["id"]))

    forward = simulate(np.arange(count), workers=1)
    assert np.median(forward["nScintillatorHit"]) > 50
    assert simulate(np.arange(count)[::-1].copy(), workers=2).differences(forward) == []
    assert simulate(random.permutation(count), workers=2).differences(forward) == []
