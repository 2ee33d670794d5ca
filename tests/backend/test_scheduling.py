import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from hepherd.domain.validation import parse_spec
from hepherd.scheduling.first_fit import schedule
from hepherd.scheduling.sizing import size_of
from hepherd.scheduling.snapshot import Demand, NodeRoom, Size, Start, Wait

GIB = 2**30


def node(name="n", total=(4, 8), free=None, online=True):
    free = free or total
    return NodeRoom(name, Size(total[0], total[1] * GIB), Size(free[0], free[1] * GIB), online)


def demand(serial, cores, memory=1, priority=0):
    return Demand(f"j{serial}", Size(cores, memory * GIB), priority, serial)


def starts(queue, nodes):
    return {d.job_id: d.node for d in schedule(queue, nodes) if isinstance(d, Start)}


def test_each_job_takes_the_first_node_with_room():
    queue = [demand(1, 3), demand(2, 3), demand(3, 1)]
    assert starts(queue, [node("a"), node("b")]) == {"j1": "a", "j2": "b", "j3": "a"}


def test_priority_comes_before_age():
    queue = [demand(3, 2), demand(2, 2), demand(4, 2, priority=5)]
    assert starts(queue, [node()]).keys() == {"j4", "j2"}


def test_a_job_that_can_never_fit_blocks_no_other():
    assert starts([demand(1, 64, priority=9), demand(2, 1)], [node()]) == {"j2": "n"}


@pytest.mark.parametrize(
    ("job", "nodes", "reason"),
    [
        (demand(1, 1), [], "none has joined"),
        (demand(1, 2), [node(free=(1, 8))], "Waiting for 2 cores"),
        (demand(1, 1, 6), [node(free=(4, 2))], "Waiting for 6 GiB of memory"),
        (demand(1, 1), [node(online=False)], "offline"),
        (demand(1, 4), [node("a", (2, 8)), node("b", online=False)], "offline"),
        (demand(1, 5), [node()], "asks for 5 cores and 1 GiB, and the largest has 4 cores"),
        (demand(1, 1, 9), [node()], "Can never fit"),
        (demand(1, 4, 8), [node("a", (4, 2)), node("b", (1, 8))], "Can never fit"),
    ],
)
def test_a_waiting_job_says_why(job, nodes, reason):
    [decision] = schedule([job], nodes)
    assert isinstance(decision, Wait)
    assert reason in decision.reason


sizes = st.tuples(st.integers(1, 8), st.integers(1, 8))


@hypothesis_settings(deadline=None, derandomize=True)
@given(st.lists(sizes, max_size=20), st.lists(st.tuples(sizes, st.booleans()), max_size=4))
def test_no_node_is_overbooked_and_no_job_waits_beside_room(jobs, machines):
    queue = [demand(serial, *size) for serial, size in enumerate(jobs)]
    nodes = [node(f"n{i}", size, online=online) for i, (size, online) in enumerate(machines)]
    assert sorted(d.job_id for d in schedule(queue, nodes)) == sorted(d.job_id for d in queue)
    placed = starts(queue, nodes)
    left = {room.name: room.free for room in nodes if room.online}
    for job in queue:
        if job.job_id in placed:
            left[placed[job.job_id]] -= job.size
    for room in left.values():
        assert room.holds(Size(0, 0))
        assert not any(room.holds(job.size) for job in queue if job.job_id not in placed)


@pytest.mark.parametrize(
    ("sections", "nodes", "expected"),
    [
        ({}, [node(total=(4, 64))], (4, 4 * GIB)),
        ({}, [node(total=(64, 256))], (8, 8 * GIB)),
        ({}, [node(total=(4, 2))], (4, 2 * GIB)),
        ({}, [node("a"), node("gone", (64, 256), online=False)], (4, 4 * GIB)),
        ({}, [], (1, GIB)),
        ({"execution": {"workers": 0}}, [node()], (1, GIB)),
        ({"execution": {"workers": 2}}, [node()], (2, 2 * GIB)),
        ({"execution": {"workers": 7}}, [node()], (4, 4 * GIB)),
        ({"resources": {"cores": 9}}, [node()], (9, 9 * GIB)),
        ({"resources": {"cores": 1, "memory": "100GiB"}}, [node()], (1, 100 * GIB)),
    ],
)
def test_stated_resources_are_kept_and_defaults_fit(sections, nodes, expected):
    spec = parse_spec({"input": {"events": 1}, "streams": {"all": {}}, **sections})
    assert size_of(spec, nodes) == Size(*expected)


@pytest.mark.parametrize(
    ("workers", "threads", "node_cores", "booked", "started"),
    [
        (3, 2, 16, 6, 3),
        (0, 4, 16, 4, 0),
        (3, 2, 4, 4, 3),
        ("auto", 3, 16, 6, 2),
        ("auto", 2, 5, 4, 2),
        ("auto", 12, 16, 12, 1),
        ("auto", 12, 4, 4, 1),
    ],
)
def test_each_thread_is_booked_a_core(workers, threads, node_cores, booked, started):
    execution = {"workers": workers, "threads": threads}
    spec = parse_spec({"input": {"events": 1}, "streams": {"all": {}}, "execution": execution})
    assert size_of(spec, [node(total=(node_cores, 64))]) == Size(booked, booked * GIB)
    assert spec.execution.workers_on(booked) == started
