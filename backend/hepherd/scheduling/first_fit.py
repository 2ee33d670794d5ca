"""Gives each job the first node that has room for it."""

from collections.abc import Iterable, Sequence

from hepherd.domain.sizes import format_size
from hepherd.scheduling.snapshot import Demand, NodeRoom, Size, Start, Wait


def schedule(queue: Iterable[Demand], nodes: Sequence[NodeRoom]) -> list[Start | Wait]:
    """One decision a job, by priority and then age. A job that waits blocks none behind it."""
    free = {node.name: node.free for node in nodes if node.online}
    decisions: list[Start | Wait] = []
    for demand in sorted(queue, key=lambda demand: (-demand.priority, demand.serial)):
        name = next((name for name, room in free.items() if room.holds(demand.size)), None)
        if name is None:
            decisions.append(Wait(demand.job_id, _reason(demand.size, nodes, free)))
        else:
            free[name] -= demand.size
            decisions.append(Start(demand.job_id, name))
    return decisions


def _reason(size: Size, nodes: Sequence[NodeRoom], free: dict[str, Size]) -> str:
    if not nodes:
        return "Waiting for a node: none has joined."
    big_enough = [node.name for node in nodes if node.total.holds(size)]
    if not big_enough:
        largest = max((node.total for node in nodes), key=lambda s: (s.cores, s.memory_bytes))
        return (
            f"Can never fit a known node: it asks for {_shown(size)}, and the largest has "
            f"{_shown(largest)}. Lower the job's resources, or add a node."
        )
    rooms = [free[name] for name in big_enough if name in free]
    if not rooms:
        return "Waiting for a node: those that are big enough are offline."
    if any(room.cores >= size.cores for room in rooms):
        return f"Waiting for {format_size(size.memory_bytes)} of memory to come free."
    return f"Waiting for {_cores(size)} to come free."


def _cores(size: Size) -> str:
    return "1 core" if size.cores == 1 else f"{size.cores} cores"


def _shown(size: Size) -> str:
    return f"{_cores(size)} and {format_size(size.memory_bytes)}"
