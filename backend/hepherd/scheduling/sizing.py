"""How much to book for a job that does not say."""

from collections.abc import Sequence

from hepherd.domain.job import Execution, JobSpec
from hepherd.scheduling.snapshot import NodeRoom, Size

DEFAULT_CORES = 8
DEFAULT_MEMORY_BYTES_PER_CORE = 2**30


def size_of(spec: JobSpec, nodes: Sequence[NodeRoom]) -> Size:
    """What `resources` states is kept; what it leaves out is cut down to fit the largest node."""
    sizes = [node.total for node in nodes if node.online] or [node.total for node in nodes]
    largest = max(sizes, key=lambda size: (size.cores, size.memory_bytes), default=None)
    if largest is None:
        cores = spec.resources.cores or _cores_used(spec.execution, offered=1)
        return Size(cores, spec.resources.memory or cores * DEFAULT_MEMORY_BYTES_PER_CORE)
    wanted = _cores_used(spec.execution, offered=min(DEFAULT_CORES, largest.cores))
    cores = spec.resources.cores or min(wanted, largest.cores)
    per_core = min(DEFAULT_MEMORY_BYTES_PER_CORE, max(largest.memory_bytes // largest.cores, 1))
    return Size(cores, spec.resources.memory or cores * per_core)


def _cores_used(execution: Execution, offered: int) -> int:
    return max(execution.workers_on(offered), 1) * execution.threads
