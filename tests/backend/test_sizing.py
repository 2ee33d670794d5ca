import pytest

from hepherd.domain.heartbeat import MemoryFit
from hepherd.domain.validation import parse_spec
from hepherd.scheduling.sizing import fitted_bytes, labels_of, largest, size_of
from hepherd.scheduling.snapshot import UNLIMITED, Node, Size

GIB = 2**30


def node(cores=4, memory=8, **rest):
    return Node("n", Size(cores, memory * GIB), **rest)


def job(**sections):
    return parse_spec({"input": {"events": 1}, "streams": {"all": {}}, **sections})


def size(spec, nodes, quota=UNLIMITED):
    return size_of(spec, largest(nodes, labels_of(spec)), quota)


@pytest.mark.parametrize(
    ("sections", "nodes", "expected"),
    [
        ({}, [node(4, 64)], (4, 4 * GIB)),
        ({}, [node(64, 256)], (8, 8 * GIB)),
        ({}, [node(4, 2)], (4, 2 * GIB)),
        ({}, [node(), node(64, 256, online=False)], (4, 4 * GIB)),
        ({}, [], (1, GIB)),
        ({"execution": {"workers": 0}}, [node()], (1, GIB)),
        ({"execution": {"workers": 2}}, [node()], (2, 2 * GIB)),
        ({"execution": {"workers": 7}}, [node()], (4, 4 * GIB)),
        ({"resources": {"cores": 9}}, [node()], (9, 9 * GIB)),
        ({"resources": {"cores": 1, "memory": "100GiB"}}, [node()], (1, 100 * GIB)),
        ({"software": "a"}, [node(), node(2, labels={("software/a", "yes")})], (2, 2 * GIB)),
    ],
)
def test_stated_resources_are_kept_and_defaults_fit(sections, nodes, expected):
    assert size(job(**sections), nodes) == expected


def test_defaults_keep_within_the_owner_s_quota():
    assert size(job(), [node(64, 256)], Size(3, UNLIMITED.memory_bytes)) == (3, 3 * GIB)
    assert size(job(), [node(64, 256)], Size(64, 5 * GIB)) == (8, 5 * GIB)
    assert size(job(resources={"cores": 1}), [node(128, 256)], Size(128, 16 * GIB)) == (1, GIB)


def test_a_command_gets_one_core():
    assert size(parse_spec({"command": ["true"]}), [node()]) == (1, GIB)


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
    spec = job(execution={"workers": workers, "threads": threads})
    assert size(spec, [node(node_cores, 64)]) == (booked, booked * GIB)
    assert spec.execution.workers_on(booked) == started


def test_a_fit_counts_shared_memory_once_and_private_memory_for_each_worker():
    fit = MemoryFit(shared_bytes=10 * GIB, private_bytes=GIB)
    assert 1.1 * 18 < fitted_bytes(job(), 8, fit) / GIB < 1.2 * 18
    assert fitted_bytes(job(resources={"max_memory": "5GiB"}), 8, fit) == 5 * GIB
