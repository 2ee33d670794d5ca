"""Opens files in a folder that a job's own code wrote, where no link may be followed."""

import os
from collections.abc import Sequence
from pathlib import Path


def open_beneath(root: Path, parts: Sequence[str]) -> int:
    """A descriptor for reading, which the caller closes. Any link among `parts` is an `OSError`."""
    descriptor = os.open(root, os.O_RDONLY | os.O_DIRECTORY)
    for part in parts:
        parent = descriptor
        try:  # O_NONBLOCK, or opening a FIFO would wait for a writer
            descriptor = os.open(part, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)
        finally:
            os.close(parent)
    return descriptor
