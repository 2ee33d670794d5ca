"""What the scheduler sees, and what it answers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Size:
    cores: int
    memory_bytes: int

    def holds(self, other: "Size") -> bool:
        return self.cores >= other.cores and self.memory_bytes >= other.memory_bytes

    def __sub__(self, other: "Size") -> "Size":
        return Size(self.cores - other.cores, self.memory_bytes - other.memory_bytes)


@dataclass(frozen=True)
class NodeRoom:
    name: str
    total: Size
    free: Size
    online: bool


@dataclass(frozen=True)
class Demand:
    job_id: str
    size: Size
    priority: int
    serial: int  # the order of submission


@dataclass(frozen=True)
class Start:
    job_id: str
    node: str


@dataclass(frozen=True)
class Wait:
    job_id: str
    reason: str
