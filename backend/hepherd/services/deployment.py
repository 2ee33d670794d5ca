"""What the use cases work on."""

from dataclasses import dataclass
from pathlib import Path

from hepherd.nudges import Nudges
from hepherd.services.database import Database


@dataclass(frozen=True)
class Deployment:
    """`storage` and `data_roots` are absolute, and the same on the API's machine and every node."""

    database: Database
    nudges: Nudges
    storage: Path
    data_roots: tuple[Path, ...]

    def attempt_folder(self, job_id: str, number: int) -> Path:
        return self.storage / job_id / f"attempt-{number}"

    def earlier_folders(self, job_id: str, number: int) -> list[Path]:
        """Of the attempts before this one, latest first. Not every attempt made its folder."""
        return [self.attempt_folder(job_id, earlier) for earlier in range(number - 1, 0, -1)]
