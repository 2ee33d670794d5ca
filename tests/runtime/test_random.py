"""Random numbers depend on the seed, the step's name and the event, and on nothing else."""

import numpy as np
import pytest

from runtime.command import job_on
from runtime.table import Table

EVENTS = 100_000
STEPS = [
    {"define": {"u": "rng_.uniform()"}},
    {"define": {"g": "rng_.normal(5, 2)"}},
    {"define": {"v": "rng_.uniform()"}, "name": "other"},
    {"define": {"a": "rng_.uniform()", "b": "rng_.uniform()"}, "name": "both"},
    {"define": {"gap": "double first = rng_.uniform(); return first - rng_.uniform();"}},
]
FIVE_SIGMA = 5 / np.sqrt(EVENTS)


def _draw(command, steps=STEPS, workers=2, **sections):
    return Table.read(command.run(job_on(EVENTS, *steps, **sections), workers).out / "all.root")


def _correlation(first, second):
    return abs(np.corrcoef(first, second)[0, 1])


@pytest.fixture(scope="module")
def drawn(module_command):
    return _draw(module_command)


@pytest.mark.parametrize(("workers", "schedule"), [(0, "queue"), (7, "queue"), (3, "round_robin")])
def test_numbers_are_the_same_however_the_work_is_shared(command, drawn, workers, schedule):
    again = _draw(command, workers=workers, execution={"schedule": schedule})
    assert again.differences(drawn) == []


def test_unrelated_steps_change_no_number(command, drawn):
    inserted = [{"define": {"_noise": "rng_.normal(0, 1)"}}, {"filter": "entry_ % 3 == 0"}]
    assert _draw(command, inserted + STEPS).differences(drawn.rows(slice(None, None, 3))) == []


def test_a_number_follows_the_name_of_its_step(command, drawn):
    renamed = _draw(command, [{"define": {"w": "rng_.uniform()"}, "name": "u"}])
    np.testing.assert_array_equal(renamed["w"], drawn["u"])


@pytest.mark.parametrize("seed", [2, 2**32 + 1])
def test_another_seed_gives_unrelated_numbers(command, drawn, seed):
    other = _draw(command, STEPS[:1], seed=seed)
    assert len(np.intersect1d(other["u"], drawn["u"])) < EVENTS / 100
    assert _correlation(other["u"], drawn["u"]) < FIVE_SIGMA


def test_steps_columns_events_and_draws_are_independent(drawn):
    assert _correlation(drawn["u"], drawn["v"]) < FIVE_SIGMA
    assert _correlation(drawn["u"], drawn["g"]) < FIVE_SIGMA
    assert _correlation(drawn["a"], drawn["b"]) < FIVE_SIGMA
    assert _correlation(drawn["u"][1:], drawn["u"][:-1]) < FIVE_SIGMA
    assert drawn["gap"].var() == pytest.approx(1 / 6, rel=0.02)


def test_uniform_fills_the_unit_interval_evenly(drawn):
    assert 0 <= drawn["u"].min() < drawn["u"].max() < 1
    counts, _ = np.histogram(drawn["u"], 100, (0, 1))
    assert abs(counts - EVENTS / 100).max() < 5 * np.sqrt(EVENTS / 100)


def test_normal_has_the_moments_of_a_gaussian(drawn):
    standard = (drawn["g"] - 5) / 2
    for power, moment, variance in [(1, 0, 1), (2, 1, 2), (3, 0, 15), (4, 3, 96)]:
        assert abs((standard**power).mean() - moment) < FIVE_SIGMA * np.sqrt(variance)
