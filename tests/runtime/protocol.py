"""The schemas in `worker-runtime/protocol/`."""

import json
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator

_FOLDER = Path(__file__).resolve().parents[2] / "worker-runtime" / "protocol"


def violations(schema: str, document: object) -> list[str]:
    errors = _validator(schema).iter_errors(document)
    return [f"{error.json_path}: {error.message}" for error in errors]


@cache
def _validator(schema: str) -> Draft202012Validator:
    return Draft202012Validator(json.loads((_FOLDER / f"{schema}.schema.json").read_text()))
