"""What the node has yet to tell the API about an attempt. Several threads add to it."""

import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime

from hepherd.domain.heartbeat import AttemptReport, MemoryFit
from hepherd.domain.previews import Preview
from hepherd.domain.telemetry import Finished, Sample

_MAX_UNSENT = 64
# Or many jobs with many histograms would fill every heartbeat.
_PREVIEW_BINS_A_SECOND = 1000


class Progress:
    """Calls `changed` when the attempt has begun, and when it has ended."""

    def __init__(self, job_id: str, number: int, changed: Callable[[], None]) -> None:
        self.cpus: list[int] = []
        self.peak_memory_bytes = self.used_memory_bytes = 0
        self.fit: MemoryFit | None = None
        self.latest: Sample | None = None
        self.ended_at: float | None = None  # on the monotonic clock
        self._job_id, self._number = job_id, number
        self._changed = changed
        self._lock = threading.Lock()
        self._started_at: datetime | None = None
        self._unsent: dict[int, Sample] = {}
        self._sample_count = 0
        self._preview: Preview | None = None
        self._next_preview_at = 0.0
        self._outcome: Finished | None = None

    def begin(self) -> None:
        self._started_at = datetime.now(UTC)
        self._changed()

    def add(self, sample: Sample) -> None:
        """In a long outage, every other one of those that wait is dropped."""
        with self._lock:
            if len(self._unsent) >= _MAX_UNSENT:
                self._unsent = dict(list(self._unsent.items())[::2])
            self.latest = self._unsent[self._sample_count] = sample
            self._sample_count += 1

    def show(self, preview: Preview) -> None:
        with self._lock:
            self._preview = preview

    def end(self, outcome: Finished) -> None:
        with self._lock:
            self._outcome = outcome
            self.ended_at = time.monotonic()
        self._changed()

    def report(self) -> AttemptReport:
        with self._lock:
            is_due = self._outcome is not None or time.monotonic() >= self._next_preview_at
            return AttemptReport(
                job_id=self._job_id,
                number=self._number,
                started_at=self._started_at,
                samples=dict(self._unsent),
                outcome=self._outcome,
                cpus=self.cpus,
                peak_memory_bytes=self.peak_memory_bytes,
                used_memory_bytes=self.used_memory_bytes,
                preview=self._preview if is_due else None,
                fit=self.fit,
            )

    def acknowledge(self, report: AttemptReport) -> None:
        with self._lock:
            for serial in report.samples:
                self._unsent.pop(serial, None)
            if report.preview is not None:
                bins = sum(len(histogram.values) for histogram in report.preview.histograms)
                self._next_preview_at = time.monotonic() + bins / _PREVIEW_BINS_A_SECOND
            if report.preview is self._preview:
                self._preview = None
