"""The Prometheus series of the node's jobs, made from their latest samples at each scrape."""

import time
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from hepherd.domain.errors import BadJobError
from hepherd.node.attempt import Attempt

# Long enough for a job that is shorter than the scrape interval to be seen, with its final totals.
LINGER_SECONDS = 15

# Name, the sample's field, and help.
_WORKER_SERIES = [
    ("hepherd_worker_events_total", "events", "Events that the worker has processed."),
    ("hepherd_worker_cpu_seconds_total", "cpu_seconds", "CPU time that the worker has used."),
    ("hepherd_worker_private_memory_bytes", "private_bytes", "Resident in this worker alone."),
    ("hepherd_worker_shared_memory_bytes", "shared_bytes", "Resident in other processes too."),
    ("hepherd_worker_pss_bytes", "pss_bytes", "Private memory, plus a share of the shared."),
]
_JOB_SERIES = [
    ("hepherd_job_pss_bytes", "pss_bytes", "PSS summed over the job's processes."),
    ("hepherd_writer_bytes_total", "writer_bytes", "Bytes that the job's writers have written."),
    ("hepherd_writer_backlog_bytes", "writer_backlog_bytes", "Handed over, and not yet written."),
    ("hepherd_worker_restarts_total", "worker_restarts", "Workers that were replaced."),
]


class JobCollector(Collector):
    def __init__(self) -> None:
        self._attempts: dict[str, Attempt] = {}  # replaced, never changed: scrapes run in threads

    def serve(self, host: str, port: int) -> str:
        """Serves the series from a thread, and returns their URL."""
        registry = CollectorRegistry()
        registry.register(self)
        try:
            server, _ = start_http_server(port, host, registry)
        except OSError as error:
            problem = f"cannot serve metrics on {host}:{port}: {error.strerror}."
            raise BadJobError("port_unavailable", problem) from None
        return f"http://{f'[{host}]' if ':' in host else host}:{server.server_port}/metrics"

    def watch(self, attempt: Attempt) -> None:
        self._attempts = self._attempts | {attempt.assignment.job_id: attempt}

    def forget_ended(self) -> None:
        cutoff = time.monotonic() - LINGER_SECONDS
        self._attempts = {
            job_id: attempt
            for job_id, attempt in self._attempts.items()
            if attempt.ended_at is None or attempt.ended_at > cutoff
        }

    def collect(self) -> Iterator[Metric]:
        samples = {job_id: a.latest for job_id, a in self._attempts.items() if a.latest is not None}
        for name, field, description in _WORKER_SERIES:
            family = _family(name, description, ["job_id", "worker"])
            for job_id, sample in samples.items():
                for worker in sample.workers:
                    family.add_metric([job_id, str(worker.worker)], getattr(worker, field))
            yield family
        for name, field, description in _JOB_SERIES:
            family = _family(name, description, ["job_id"])
            for job_id, sample in samples.items():
                family.add_metric([job_id], getattr(sample, field))
            yield family


def _family(
    name: str, description: str, labels: list[str]
) -> CounterMetricFamily | GaugeMetricFamily:
    kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
    return kind(name, description, labels=labels)
