"""A job file on disk."""

from pathlib import Path

from hepherd.domain.errors import BadJobError
from hepherd.domain.job import JobSpec
from hepherd.domain.job_text import MAX_JOB_FILE_BYTES, parse_job_text
from hepherd.domain.steps import LumiMaskStep
from hepherd.paths import anchor_path, anchor_pattern, nearest_file


def load_job(path: Path) -> JobSpec:
    """Reads a job file. Its paths come back absolute, and its name defaults to the file's."""
    try:
        with path.open("rb") as file:
            text = file.read(MAX_JOB_FILE_BYTES + 1)
    except OSError as error:
        advice = nearest_file(path.absolute()) if isinstance(error, FileNotFoundError) else ""
        problem = f"cannot read the job file '{path}': {error.strerror}.{advice}"
        raise BadJobError("missing_file", problem) from None
    # Resolved, so that the job is the same one, and resumes, from whichever folder it is named.
    spec = anchor_paths(parse_job_text(text), path.parent.resolve())
    stem = path.stem[:200].encode(errors="replace").decode()  # a file's name may not be UTF-8
    return spec.model_copy(update={"name": spec.name or stem})


def anchor_paths(spec: JobSpec, folder: Path) -> JobSpec:
    """Makes the job's relative paths start at `folder`."""
    paths: dict[str, object] = {}
    if spec.input.files is not None:
        paths["files"] = [anchor_pattern(pattern, folder) for pattern in spec.input.files]
    if spec.input.file_list is not None:
        paths["file_list"] = anchor_path(spec.input.file_list, folder)
    steps = [
        step.model_copy(update={"lumi_mask": anchor_path(step.lumi_mask, folder)})
        if isinstance(step, LumiMaskStep)
        else step
        for step in spec.steps
    ]
    return spec.model_copy(update={"input": spec.input.model_copy(update=paths), "steps": steps})
