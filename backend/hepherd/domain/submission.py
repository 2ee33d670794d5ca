"""The body of a request to run a job."""

import hashlib
import json
from collections import Counter
from typing import Any

from pydantic import Field, StrictInt, ValidationError

from hepherd.domain.errors import BadJobError
from hepherd.domain.fields import Labels, Section
from hepherd.domain.job_text import MAX_DEPTH, MAX_JOB_FILE_BYTES
from hepherd.domain.validation import explain


class Submission(Section):
    spec: dict[str, Any] = Field(description="The job file as JSON, with absolute paths.")
    labels: Labels = Field(default_factory=dict)
    priority: StrictInt = Field(default=0, ge=-1000, le=1000, description="Higher starts first.")

    def digest(self) -> str:
        """The same for requests that differ only in layout and the order of keys."""
        return hashlib.sha256(json.dumps(self.model_dump(), sort_keys=True).encode()).hexdigest()


def parse_submission(body: bytes) -> Submission:
    """Checks the envelope, under a job file's limits; `parse_spec` checks the job inside it."""
    if len(body) > MAX_JOB_FILE_BYTES:
        raise BadJobError("too_large", "a request may hold at most 1 MB: name files by a glob.")
    too_deep = BadJobError("too_deep", f"a job may nest at most {MAX_DEPTH} deep.")
    try:
        document = json.loads(body, object_pairs_hook=_without_duplicates)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise BadJobError("bad_syntax", f"the request is not valid JSON: {error}.") from None
    if _nests_deeper(document, MAX_DEPTH + 1):
        raise too_deep
    try:
        return Submission.model_validate(document)
    except ValidationError as error:
        raise explain(error.errors(include_url=False)[0]) from None


def _without_duplicates(pairs: list[tuple[str, object]]) -> dict[str, object]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise BadJobError("duplicate_key", f"duplicate key {key[:100]!r}: keep one of the two.")
    for key in mapping:  # Pydantic cannot put such a key into a message
        if key.encode(errors="ignore").decode() != key:
            raise BadJobError("bad_syntax", f"the key {key[:100]!a} is not Unicode text.")
    return mapping


def _nests_deeper(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_nests_deeper(child, levels - 1) for child in children)
