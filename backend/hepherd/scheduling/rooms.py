"""The free room on the nodes that take work, as one pass hands it out."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterator
from math import inf
from operator import attrgetter

from hepherd.scheduling.snapshot import NOTHING, Demand, Labels, Node, Occupant, Size, Snapshot

_END = attrgetter("expected_end")


class Room:
    """While it is held, a task starts here only if it ends by `held_until`, or fits `spare`."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self.free = node.total
        self.occupants: list[Occupant] = []  # by their expected end
        self.held_until = inf
        self.spare = node.total

    @property
    def is_held(self) -> bool:
        return self.held_until < inf

    def suits(self, demand: Demand) -> bool:
        return self.node.total.holds(demand.size) and demand.labels <= self.node.labels

    def frees(self, size: Size, now: float) -> float:
        """When it expects to have room for `size`, if nothing else starts."""
        cores, memory_bytes = size.minus(self.free)
        for occupant in self.occupants:
            if cores <= 0 and memory_bytes <= 0:
                break
            cores -= occupant.size.cores
            memory_bytes -= occupant.size.memory_bytes
            now = max(now, occupant.expected_end)
        return now

    def hold(self, size: Size, since: float, now: float) -> None:
        """What started after `since` never counts as ending in time, as its end is a guess."""
        self.held_until = self.frees(size, now)
        self.spare = self.node.total.minus(size)
        for occupant in self.occupants:
            if occupant.expected_end > self.held_until or occupant.placed_at >= since:
                self.spare = self.spare.minus(occupant.size)

    def stop(self, occupant: Occupant, now: float) -> None:
        self.occupants.remove(occupant)
        self.occupants.insert(0, occupant._replace(stopping=True, expected_end=now))


class Rooms:
    def __init__(self, snapshot: Snapshot) -> None:
        self._now = snapshot.now
        self.by_name = {node.name: Room(node) for node in snapshot.nodes if node.takes_work}
        for occupant in sorted(snapshot.occupants, key=_END):
            if room := self.by_name.get(occupant.node):
                room.occupants.append(occupant)
                room.free = room.free.minus(occupant.size)
        self._by_free_cores: defaultdict[int, dict[str, Room]] = defaultdict(dict)
        for name, room in self.by_name.items():
            self._by_free_cores[room.free.cores][name] = room
        # Room only shrinks in a pass, so what did not fit rules out all that asks for as much.
        self._misfits: defaultdict[tuple[int, Labels], list[tuple[int, float]]] = defaultdict(list)

    def best_fit(self, demand: Demand) -> Room | None:
        """The one with the fewest free cores, which keeps whole nodes for wide tasks."""
        cores, memory_bytes = demand.size
        misfits = self._misfits[cores, demand.labels]
        for least_bytes, least_seconds in misfits:
            if memory_bytes >= least_bytes and demand.limit_seconds >= least_seconds:
                return None
        end = self._now + demand.limit_seconds
        for room in self.with_free_cores(cores):
            if (
                room.free.memory_bytes >= memory_bytes
                and demand.labels <= room.node.labels
                and (end <= room.held_until or room.spare.holds(demand.size))
            ):
                return room
        misfits[:] = [m for m in misfits if m[0] < memory_bytes or m[1] < demand.limit_seconds]
        misfits.append((memory_bytes, demand.limit_seconds))
        return None

    def with_free_cores(self, cores: int) -> Iterator[Room]:
        for free in sorted(self._by_free_cores):
            if free >= cores:
                yield from self._by_free_cores[free].values()

    def book(self, room: Room, occupant: Occupant) -> None:
        del self._by_free_cores[room.free.cores][room.node.name]
        room.free = room.free.minus(occupant.size)
        room.spare = room.spare.minus(occupant.size) if room.spare.holds(occupant.size) else NOTHING
        insort(room.occupants, occupant, key=_END)
        self._by_free_cores[room.free.cores][room.node.name] = room
