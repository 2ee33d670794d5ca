"""The order of the queue: by rank, then by what each owner has had of the cluster, then by age."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter, itemgetter

from hepherd.scheduling.snapshot import Demand, Snapshot

HALF_LIFE_SECONDS = 86400

_AGE = attrgetter("queued_at", "task")
_PRIORITY = attrgetter("priority")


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

    ranked: defaultdict[int, list[tuple[float, Demand]]] = defaultdict(list)
    # Sorts are stable, so of owners who stand level the one with the oldest task goes first.
    for demands in sorted(by_owner.values(), key=lambda demands: min(map(_AGE, demands))):
        owner = snapshot.owners[demands[0].owner]
        used = standing[demands[0].owner] / owner.share
        core_cost = snapshot.typical_seconds / owner.share
        demands.sort(key=_AGE)
        demands.sort(key=_PRIORITY, reverse=True)
        for priority, equals in groupby(demands, _PRIORITY):
            line = ranked[owner.rank(priority)]
            for demand in equals:
                line.append((used if demand.hold is None else -1 / (1 + used), demand))
                used += demand.size.cores * core_cost
    lines = (sorted(ranked[rank], key=itemgetter(0)) for rank in sorted(ranked, reverse=True))
    return [demand for line in lines for _, demand in line]
