"""The memory of running jobs, read while they stand still.

PSS divides a page among those who map it at that moment. Read from one running process after
another, while they map, unmap or end, a large shared block would count as anything from none to
three copies.
"""

import signal
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import psutil
from runtime.command import Running

from benchmarks.measure import pss_bytes

_STILL = (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE)


@contextmanager
def sampled(jobs: Sequence[Running], interval_seconds: float) -> Iterator[list[int]]:
    """Yields a list that grows by the summed PSS of all the jobs' processes.

    The interval is the time for which the jobs run between samples.
    """
    samples: list[int] = []
    finished = threading.Event()

    def sample() -> None:
        while not finished.wait(interval_seconds):
            _signal(jobs, signal.SIGSTOP)
            try:
                samples.append(pss_bytes(_once_still(jobs)))
            finally:
                _signal(jobs, signal.SIGCONT)

    with ThreadPoolExecutor(1) as pool:
        sampler = pool.submit(sample)
        try:
            yield samples
        finally:
            finished.set()
        sampler.result()


def _signal(jobs: Sequence[Running], number: int) -> None:
    for job in jobs:
        with suppress(ProcessLookupError):
            job.signal_group(number)


def _once_still(jobs: Sequence[Running]) -> list[psutil.Process]:
    """A process stops only when its system call ends; one that waits for a stopped child, never."""
    deadline = time.monotonic() + 1
    while True:
        processes = [process for job in jobs for process in job.processes()]
        with suppress(psutil.NoSuchProcess):
            if time.monotonic() > deadline or all(p.status() in _STILL for p in processes):
                return processes
        time.sleep(0.002)
