"""A command's log. Given the file itself, a script would empty it with `echo > /dev/stderr`."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from hepherd.domain.errors import HepherdError

_LAST_LINE_SECONDS = 30.0


@contextmanager
def log_pipe(path: Path) -> Iterator[IO[bytes]]:
    """The program must have ended by the time that the `with` block does."""
    faults: list[OSError] = []
    log = path.open("ab", buffering=0)
    reader, writer = os.pipe()

    def copy() -> None:
        try:
            with log, os.fdopen(reader, "rb", buffering=0) as source:
                shutil.copyfileobj(source, log)
        except OSError as error:
            faults.append(error)

    thread = threading.Thread(target=copy, daemon=True)
    thread.start()
    with os.fdopen(writer, "wb") as pipe:
        yield pipe
    thread.join(_LAST_LINE_SECONDS)
    if faults:
        raise HepherdError("write_failed", f"cannot write {path.name}: {faults[0].strerror}.")
