"""The folders that the service's jobs may read."""

import os
from collections.abc import Sequence
from pathlib import Path

from hepherd.domain.errors import BadJobError
from hepherd.domain.job import JobSpec
from hepherd.jobfile import expand_inputs

_MAX_PATH_CHARACTERS = 4096
_MAX_PATH_PARTS = 128  # glob recurses once for each


def permitted_inputs(spec: JobSpec, data_roots: Sequence[Path]) -> list[str]:
    """The job's input files, each of which lies in a data root once symlinks are followed."""
    roots = [Path(os.path.realpath(root)) for root in data_roots]
    patterns = {f"input.files[{i}]": pattern for i, pattern in enumerate(spec.input.files or [])}
    for place, pattern in patterns.items():
        if len(pattern) > _MAX_PATH_CHARACTERS or pattern.count("/") > _MAX_PATH_PARTS:
            raise BadJobError("bad_path", "the path is too long.", place)

    def guard(path: Path, place: str) -> None:
        real = Path(os.path.realpath(path))
        if not any(real.is_relative_to(root) for root in roots):
            # Names the pattern, not its match: the names of files outside are not to be told.
            problem = (
                f"'{patterns.get(place)}' leads outside the folders that jobs may read "
                f"({', '.join(map(str, roots)) or 'there are none'}). "
                "Start the service with --data for its folder."
            )
            raise BadJobError("outside_data_roots", problem, place)

    return expand_inputs(spec, guard)


def roots_needed(spec: JobSpec) -> list[Path]:
    """The fewest folders that let the job read its inputs, and search where its globs start."""
    folders: dict[Path, None] = {}

    def note(path: Path, _place: str) -> None:
        real = Path(os.path.realpath(path))
        folders[real if os.path.isdir(real) else real.parent] = None  # noqa: PTH112 - never raises

    expand_inputs(spec, note)
    return [folder for folder in folders if folders.keys().isdisjoint(folder.parents)]
