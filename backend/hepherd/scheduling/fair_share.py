"""The order of the queue: by rank, then by what each owner has had of the cluster, then by age."""

from collections import defaultdict
from collections.abc import Iterable

from hepherd.scheduling.snapshot import Demand, Snapshot

HALF_LIFE_SECONDS = 86400


def decayed(usage_core_seconds: float, seconds: float) -> float:
    return usage_core_seconds * float(0.5 ** (max(seconds, 0) / HALF_LIFE_SECONDS))


def in_order(queue: Iterable[Demand], snapshot: Snapshot) -> list[Demand]:
    """Each task is charged to its owner as it is placed in line, so that owners take turns.

    A task that holds a node comes first in its rank: else what was saved up for it would be lost
    whenever the standings change.
    """
    standing = {name: owner.usage_core_seconds for name, owner in snapshot.owners.items()}
    for occupant in snapshot.occupants:
        seconds = snapshot.now - occupant.placed_at + snapshot.typical_seconds
        standing[occupant.owner] += occupant.size.cores * seconds
    by_owner: defaultdict[str, list[Demand]] = defaultdict(list)
    for demand in queue:
        by_owner[demand.owner].append(demand)

    ranked: defaultdict[int, list[tuple[float, float, Demand]]] = defaultdict(list)
    for name, demands in by_owner.items():
        owner = snapshot.owners[name]
        used, core_cost = standing[name] / owner.share, snapshot.typical_seconds / owner.share
        demands.sort(key=lambda demand: (-demand.priority, demand.queued_at, demand.task))
        for demand in demands:
            place = used if demand.hold is None else -1.0
            ranked[owner.rank(demand.priority)].append((place, demand.queued_at, demand))
            used += demand.size.cores * core_cost
    return [entry[2] for rank in sorted(ranked, reverse=True) for entry in sorted(ranked[rank])]
