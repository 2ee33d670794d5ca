"""Who makes a request, and whose jobs that lets them see and change."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Final

# The account behind the server's `--token-file`. It has no password until one is set.
FIRST_ADMIN: Final = "admin"


class Role(StrEnum):
    VIEWER = "viewer"  # sees every job, and changes nothing
    USER = "user"  # submits jobs, and sees and changes only those
    ADMIN = "admin"


@dataclass(frozen=True)
class Caller:
    name: str
    role: Role

    @property
    def sees_all_jobs(self) -> bool:
        return self.role is not Role.USER

    def sees(self, owner: str) -> bool:
        return self.sees_all_jobs or owner == self.name
