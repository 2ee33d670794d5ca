"""The life of a job."""

from enum import StrEnum


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def terminal(self) -> bool:
        """The job has ended, and only a retry changes that."""
        return self not in (JobState.QUEUED, JobState.RUNNING)

    @property
    def retryable(self) -> bool:
        return JobState.QUEUED in _NEXT[self]

    def to(self, state: "JobState") -> "JobState":
        """Returns `state`, if a job may go there from here."""
        if state not in _NEXT[self]:
            raise ValueError(f"a {self} job cannot become {state}")
        return state


_NEXT: dict[JobState, set[JobState]] = {
    JobState.QUEUED: {JobState.RUNNING, JobState.FAILED, JobState.CANCELLED},
    JobState.RUNNING: {JobState.SUCCEEDED, JobState.FAILED, JobState.CANCELLED},
    JobState.SUCCEEDED: set(),
    JobState.FAILED: {JobState.QUEUED},
    JobState.CANCELLED: {JobState.QUEUED},
}
