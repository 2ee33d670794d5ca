"""Copies a job's outputs to its `output.dir`, which appears whole or not at all."""

import filecmp
import threading
from contextlib import suppress
from pathlib import Path

from hepherd.data_roots import permitted_output
from hepherd.domain.errors import HepherdError
from hepherd.domain.heartbeat import Assignment
from hepherd.domain.job import Spec
from hepherd.domain.telemetry import Finished
from hepherd.node import folder_copy
from hepherd.removal import remove

_REPORT = "report.json"


def deliver(assignment: Assignment, spec: Spec, stop: threading.Event) -> Finished:
    assert spec.output is not None
    [source] = map(Path, assignment.source_folders)
    try:
        is_whole = _copy(assignment, spec, source, stop)
    except (OSError, HepherdError) as error:
        # An attempt whose node was given up may have delivered after all.
        if not _holds_same_job(source, Path(spec.output.dir)):
            cause = error.message if isinstance(error, HepherdError) else f"{error.strerror}."
            message = (
                f"the outputs are complete, but were not copied to '{spec.output.dir}': {cause} "
                "Download them, or mend that and retry."
            )
            raise HepherdError("delivery_failed", message) from None
        is_whole = True
    return Finished(status="succeeded" if is_whole else "interrupted")


def _copy(assignment: Assignment, spec: Spec, source: Path, stop: threading.Event) -> bool:
    roots = list(map(Path, assignment.output_roots))
    target = permitted_output(spec, roots, Path(assignment.storage))
    assert target is not None
    target.parent.mkdir(parents=True, exist_ok=True)
    for stale in target.parent.glob(f".hepherd-{assignment.job_id}-*"):
        if int(stale.name.rpartition("-")[2]) < assignment.number:
            remove(stale)
    draft = target.with_name(f".hepherd-{assignment.job_id}-{assignment.number}")
    try:
        if not folder_copy.copy_if_still(source, draft, stop):
            if stop.is_set():
                return False
            raise HepherdError("delivery_failed", "the job's files changed meanwhile.")
        draft.rename(target)  # which fails unless that is missing or empty
        folder_copy.sync(target.parent)
        return True
    finally:
        remove(draft)


def _holds_same_job(source: Path, target: Path) -> bool:
    """A report has its run's own times in it."""
    with suppress(OSError):
        if not (source / _REPORT).is_symlink():
            return filecmp.cmp(source / _REPORT, target / _REPORT, shallow=False)
    return False
