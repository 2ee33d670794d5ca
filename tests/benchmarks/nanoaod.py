"""The benchmark's input: a real NanoAOD, grown to a size worth timing."""

import os
from pathlib import Path

from benchmarks.toolchain import PROJECT, WORK, output_of, program

SOURCE = "nanoAOD_2015_CMS_Open_Data_ttbar.root"
EVENTS = 200_000
SEED = 1


def grown_nanoaod(events: int = EVENTS) -> Path:
    """Grows the file on first use. Delete it to have it grown again."""
    path = WORK / ("nanoaod.root" if events == EVENTS else f"nanoaod-{events}.root")
    if not path.exists():
        data = Path(os.environ.get("HEPHERD_TEST_DATA") or PROJECT.parent / "shared" / "data")
        if not (data / SOURCE).is_file():
            raise SystemExit(
                f"{data / SOURCE} is missing: take it from scikit-hep-testdata,"
                " and set HEPHERD_TEST_DATA to its folder."
            )
        unfinished = path.with_suffix(".part")
        output_of(program("grow"), data / SOURCE, unfinished, str(events), str(SEED))
        unfinished.rename(path)
    return path
