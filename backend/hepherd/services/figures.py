"""The state of the queue and the nodes, as Prometheus series."""

from collections.abc import Iterable, Mapping
from datetime import timedelta

from prometheus_client.core import GaugeMetricFamily, Metric

from hepherd.db import figures, nodes
from hepherd.db.connection import now
from hepherd.db.tables import NodeRow
from hepherd.services import snapshots
from hepherd.services.database import Database

_RECENT = timedelta(hours=1)
_QUANTILES = (0.5, 0.9, 1.0)


def measure(database: Database) -> list[Metric]:
    with database.transaction() as session:
        moment = now(session)
        waiting = figures.waiting_by_owner(session)
        booked = figures.booked_cores_by_owner(session)
        waits = figures.first_waits(session, moment - _RECENT, _QUANTILES)
        machines = _of_nodes(nodes.by_name(session))
    oldest = min((queued_at for *_, queued_at in waiting), default=moment)
    return [
        _gauge("queue_tasks", "Tasks that wait for a node.", sum(row[1] for row in waiting)),
        _gauge("queue_cores", "The cores that they ask for.", sum(row[2] for row in waiting)),
        _gauge("queue_oldest_seconds", "The longest wait.", (moment - oldest).total_seconds()),
        _by("owner", "owner_queue_tasks", "Tasks that wait.", {r[0]: r[1] for r in waiting}),
        _by("owner", "owner_booked_cores", "Cores that are booked.", booked),
        _by(
            "quantile",
            "job_wait_seconds",
            "From submission to start, of the jobs that started in the last hour.",
            dict(zip(map(str, _QUANTILES), waits, strict=False)),
        ),
        *machines,
    ]


def _of_nodes(known: Iterable[NodeRow]) -> list[Metric]:
    states = {"ready": 0, "cordoned": 0, "faulty": 0, "offline": 0}
    online = []
    for node in known:
        states[snapshots.node_of(node).state] += 1
        online += [node] if node.online else []
    sums = {
        "cores": "Cores of the online nodes.",
        "booked_cores": "Of those, the booked ones.",
        "memory_bytes": "Memory of the online nodes.",
        "booked_memory_bytes": "Of that, what is booked.",
    }
    return [
        _by("state", "cluster_nodes", "Known nodes.", states),
        *(
            _gauge(f"cluster_{field}", description, sum(getattr(node, field) for node in online))
            for field, description in sums.items()
        ),
    ]


def _gauge(name: str, description: str, value: float) -> Metric:
    return GaugeMetricFamily(f"hepherd_{name}", description, value)


def _by(label: str, name: str, description: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"hepherd_{name}", description, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
