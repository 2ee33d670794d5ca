"""What the runtime keeps in a job's folder besides its outputs."""

import os
from pathlib import Path

WORK = Path(".work")
CHECKPOINT = WORK / "checkpoint"


def has_checkpoint(folder: Path) -> bool:
    return os.path.lexists(folder / CHECKPOINT)
