"""Finds an attempt's inputs, so that all of a job's attempts and parts read the same files."""

import json
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hepherd.data_roots import permitted_inputs
from hepherd.domain.errors import BadJobError, HepherdError
from hepherd.domain.heartbeat import Assignment, Work
from hepherd.domain.job import JobSpec, Spec
from hepherd.inputs import JobInputs
from hepherd.node import folder_copy
from hepherd.removal import remove

_RECORD, _FILES = ".inputs", "files.json"
_VERSION = 1


def inputs_of(assignment: Assignment, spec: Spec, hidden: Sequence[Path]) -> JobInputs:
    """Files that a glob or a list has gained since the job's first attempt are left out."""
    inputs = found_inputs(assignment, spec, hidden)
    if not isinstance(spec, JobSpec):
        return inputs
    found = [inputs.files, *inputs.friend_files]
    if found == [spec.input.files or [], *(one.files or [] for one in spec.input.friends or [])]:
        return inputs
    # If one has gone instead, the runtime says so wherever that matters.
    files, *friend_files = (
        first if set(first) < set(now) else now
        for first, now in zip(_first_found(Path(assignment.folder), inputs), found, strict=True)
    )
    return replace(inputs, files=files, friend_files=friend_files)


def found_inputs(assignment: Work, spec: Spec, hidden: Sequence[Path]) -> JobInputs:
    roots, own = list(map(Path, assignment.data_roots)), list(map(Path, assignment.own_roots))
    private = [*map(Path, (assignment.storage, *assignment.hidden)), *hidden]
    try:
        return permitted_inputs(spec, roots, own, private, assignment.remote_hosts)
    except BadJobError as error:
        if error.code in ("missing_file", "no_match"):
            for root in assignment.data_roots:
                if f"{root}/" in error.message and _is_bare(root):
                    problem = f"the data folder '{root}' is missing or empty on the node: mount it."
                    raise HepherdError("node_error", problem) from None
        raise


def _is_bare(folder: str) -> bool:
    try:
        with os.scandir(folder) as entries:
            return not any(entries)
    except OSError:
        return True


def _first_found(attempt_folder: Path, inputs: JobInputs) -> list[list[str]]:
    """The input's files, then each friend's. Of parts that start at once, the first rename wins."""
    record = attempt_folder.with_name(_RECORD)
    if not record.exists():
        draft = attempt_folder.with_name(f"{_RECORD}.{attempt_folder.name}")
        draft.mkdir()
        found = {"version": _VERSION, "files": inputs.files, "friend_files": inputs.friend_files}
        (draft / _FILES).write_text(json.dumps(found))
        folder_copy.make_durable(draft)
        try:
            draft.rename(record)
        except OSError:
            remove(draft)
    first = json.loads((record / _FILES).read_bytes())
    return [first["files"], *first.get("friend_files", [])]
