"""What the processors that include `processors/journal.h` say that they were asked to do."""

from pathlib import Path
from typing import Any, NamedTuple

from runtime.command import Job

PROCESSORS = Path(__file__).parent / "processors"


class Note(NamedTuple):
    what: str
    process: int
    thread: int


class Journal:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "journal"
        self.path.touch()

    def probe(self, **parameters: Any) -> Job:
        """A step of `engine_probe.cpp` that writes to this journal."""
        parameters |= {"journal": str(self.path)}
        return {"processor": str(PROCESSORS / "engine_probe.cpp"), "parameters": parameters}

    def notes(self, beginning: str = "") -> list[Note]:
        rows = map(str.split, self.path.read_text().splitlines())
        notes = (Note(what, int(process), int(thread)) for what, process, thread in rows)
        return [note for note in notes if note.what.startswith(beginning)]

    def processes(self, beginning: str) -> list[int]:
        return [note.process for note in self.notes(beginning)]
