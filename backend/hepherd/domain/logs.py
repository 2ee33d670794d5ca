"""What the service says about a job's logs."""

from pydantic import BaseModel, Field

from hepherd.domain.records import Page

MAX_PIECE_BYTES = 2**20


class LogFile(BaseModel):
    name: str = Field(description="Such as `worker-0.log` or `stdout.log`.")
    bytes: int
    start_bytes: int = Field(description="What comes before is a copy of an earlier attempt's.")


class AttemptLogs(BaseModel):
    attempt: int
    task: int
    ended: bool = Field(description="Its files have their last size.")
    files: list[LogFile]


class LogMatch(BaseModel):
    name: str = Field(description="The log's.")
    line: int = Field(description="From 1.")
    text: str = Field(description="The line, cut to 1,000 characters around the match.")


class LogMatches(BaseModel):
    items: list[LogMatch]
    complete: bool = Field(description="False if the search stopped at one of its limits.")


class LogPage(Page[AttemptLogs]):
    """By attempt. The cursor is the number of the last attempt to leave out."""
