"""The folders that the service's jobs may read."""

import os
from collections.abc import Sequence
from pathlib import Path

from hepherd.domain.errors import BadJobError
from hepherd.domain.job import JobSpec
from hepherd.inputs import JobInputs, resolve_inputs, written_paths


def permitted_inputs(spec: JobSpec, data_roots: Sequence[Path]) -> JobInputs:
    """What the job reads, all of which lies in a data root once symlinks are followed."""
    roots = [Path(os.path.realpath(root)) for root in data_roots]
    written = written_paths(spec)

    def guard(path: Path, place: str) -> None:
        real = Path(os.path.realpath(path))
        if not any(real.is_relative_to(root) for root in roots):
            # Quotes only what the job itself says: the names of files outside are not to be told.
            subject = f"'{written[place]}'" if place in written else "the path"
            problem = (
                f"{subject} leads outside the folders that jobs may read "
                f"({', '.join(map(str, roots)) or 'there are none'}). "
                "Start the service with --data for its folder."
            )
            if place.endswith(".folder"):
                problem += " Or set this key to one inside them: its default is the job file's."
            raise BadJobError("outside_data_roots", problem, place)

    return resolve_inputs(spec, guard)


def roots_needed(spec: JobSpec) -> list[Path]:
    """The fewest folders that let the job read its inputs, and search where its globs start."""
    folders: dict[Path, None] = {}

    def note(path: Path, _place: str) -> None:
        real = Path(os.path.realpath(path))
        folders[real if os.path.isdir(real) else real.parent] = None  # noqa: PTH112 - never raises

    resolve_inputs(spec, note)
    return [
        folder
        for folder in folders
        if folder.is_dir() and folders.keys().isdisjoint(folder.parents)
    ]
