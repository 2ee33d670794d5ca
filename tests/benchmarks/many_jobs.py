"""Listing and submitting over REST with 100,000 stored jobs, against the same with 1,000.

A fifth of the jobs wait behind one that fills the node, so the control worker is at work too.
"""

import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psycopg
from e2e.harness import Service, eventually

from benchmarks.case import TIMES, Row, Setting
from benchmarks.toolchain import HEPHERD

FEW, MANY = 1000, 100_000
_CALLS = 20
_JOB = {"command": ["true"]}

_FILL = """
INSERT INTO jobs (id, name, owner, spec, labels, priority, cores, memory_bytes, request_digest,
    state, attempt, submitted_at, started_at, finished_at)
SELECT lpad(to_hex(n), 12, '0'), 'stored ' || left(md5(n::text), 8), 'admin',
    '{{"command": ["true"]}}',
    jsonb_build_object('set', (n / 100)::text), 0, 1, 1e9, '', state, (state <> 'queued')::int,
    now(), CASE WHEN state <> 'queued' THEN now() - n % 9973 * interval '1s' END,
    CASE WHEN state <> 'queued' THEN now() END
FROM generate_series(0, {count} - 1) AS n, LATERAL (SELECT CASE WHEN n >= {count} * 0.8
    THEN 'queued' WHEN n % 8 = 0 THEN 'failed' ELSE 'succeeded' END AS state) AS chosen;
INSERT INTO tasks (job_id, number, kind, state, cores, memory_bytes, movable, queued_at)
SELECT id, 0, 'run', replace(state, 'queued', 'waiting'), 1, 1e9, false, now()
FROM jobs WHERE name LIKE 'stored %' ORDER BY serial;
INSERT INTO attempts (job_id, number, task, node, cores, memory_bytes, charged, placed_at,
    started_at, ended_at)
SELECT id, 1, 0, 'local', 1, 1e9, true, now() - interval '3h', now() - interval '3h',
    now() - interval '2h'
FROM jobs WHERE name LIKE 'stored %' AND attempt = 1;
ANALYZE;
"""


def _listing(**query: str) -> Callable[[Service], object]:
    def call(service: Service) -> None:
        assert len(service.api.get("/api/v1/jobs", params=query).json()["items"]) == 100

    return call


_REQUESTS: dict[str, Callable[[Service], object]] = {
    "Listing jobs": _listing(),
    "Listing by state": _listing(state="failed"),
    "Listing by an old label": _listing(label="set=2"),
    "Submitting": lambda service: service.submit(_JOB),
}


def many_jobs(setting: Setting, repeats: int) -> list[Row]:
    many = max(FEW, round(MANY * setting.scale))
    times: list[defaultdict[str, list[float]]] = [defaultdict(list), defaultdict(list)]
    with ExitStack() as stack:
        services = [_stocked(stack, count) for count in (FEW, many)]
        for _ in range(repeats):
            for service, other, found in zip(services, services[::-1], times, strict=True):
                idler = other.part("control")
                idler.suspend()
                try:
                    for name, call in _REQUESTS.items():
                        found[name] += [_seconds(call, service) for _ in range(_CALLS)]
                finally:
                    idler.resume()
    rows = []
    for name in _REQUESTS:
        few_ms, many_ms = (1000 * median(found[name]) for found in times)
        basis = f"{many_ms:.1f} ms with {many:,} jobs, {few_ms:.1f} ms with {FEW:,}"
        rows.append(Row(name, many_ms / few_ms, 2, TIMES, basis, "at most"))
    return rows


def _seconds(call: Callable[[Service], object], service: Service) -> float:
    start = time.perf_counter()
    call(service)
    return time.perf_counter() - start


def _stocked(stack: ExitStack, count: int) -> Service:
    service = Service(HEPHERD, Path(stack.enter_context(TemporaryDirectory()), "state"))
    stack.callback(service.stop)
    stock(service, count)
    return service


def stock(service: Service, count: int) -> None:
    blocker = service.submit({"command": ["sleep", "1d"], "resources": {"cores": 2}})
    eventually(lambda: service.job(blocker)["state"] == "running", "the node to be full")
    with psycopg.connect(service.part("control").environ()["HEPHERD_DATABASE_URL"]) as database:
        database.execute(_FILL.format(count=count))
    last = f"{count - 1:012x}"
    eventually(lambda: service.job(last)["estimated_start_at"], "every job to have an estimate")
