"""A node that cannot start jobs pauses for longer each time, until one runs."""

from types import SimpleNamespace

import pytest
from backend.cluster import ended

from hepherd.domain.heartbeat import AttemptReport
from hepherd.node import health


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(health, "time", clock)
    return clock


def pause_after(node, clock, code, **fields):
    node.see(AttemptReport.model_validate(ended("job", 1, code, **fields)))
    began = clock.now
    while node.fault:
        clock.now += 1
    return clock.now - began


def test_the_pause_doubles_up_to_five_minutes_and_a_job_that_ran_clears_it(clock):
    node = health.Health()
    pauses = [pause_after(node, clock, "no_storage", started_at=None) for _ in range(7)]
    assert pauses == [10, 20, 40, 80, 160, 300, 300]
    assert pause_after(node, clock, "command_failed") == 0
    assert pause_after(node, clock, "node_error", started_at=None) == 10


def test_a_bad_job_does_not_pause_a_node(clock):
    assert pause_after(health.Health(), clock, "missing_file", started_at=None) == 0
