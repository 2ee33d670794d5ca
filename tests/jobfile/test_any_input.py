"""No text or document gives anything but a job or a `BadJobError` that can be shown."""

import copy
import json

from hypothesis import example, given, settings
from hypothesis import strategies as st

from hepherd.domain.errors import BadJobError
from hepherd.domain.job_text import parse_job_text
from hepherd.domain.validation import parse_spec

QUICK = settings(max_examples=400, derandomize=True, database=None, deadline=None)
VALID = {
    "version": 1,
    "name": "job",
    "seed": 1,
    "input": {
        "files": ["a.root"],
        "tree": "Events",
        "max_events": 5,
        "first_event": 1,
        "event_id": ["run"],
        "missing_columns": {"HLT_*": False},
    },
    "conditions": {"c": [{"runs": [1, 2], "file": "a"}, {"runs": [3, 3], "file": "b"}]},
    "steps": [
        {"processor": "a.cpp", "parameters": {"p": {"q": [1]}}, "folder": "/"},
        {"filter": "a", "name": "cut"},
        {"lumi_mask": "golden.json"},
        {"define": {"b": "a"}},
        {"histogram": {"name": "h", "value": "a", "bins": [1, 0, 1]}},
        {"histogram": {"name": "g", "value": "a", "edges": [0, 1]}},
    ],
    "streams": {"all": {"keep": ["a"], "compression": "zstd:1", "max_file_size": "1GB"}},
    "execution": {"workers": 1, "threads": 2, "schedule": "queue", "event_timeout": "1s"},
    "resources": {"cores": 1, "memory": "1GB"},
}
YAML_PIECES = [
    *"[]{},:-?#&*!|>'\"%@\\\t\n =~",
    *["\n  ", ": ", "- ", "? ", "<<: ", "&a ", "*a", "---\n", "%YAML 1.1\n", "\\ud800", "\\U"],
    *["input", "steps", "0x", "0o", "1", "_", ".inf", "1e999", "null", "\N{BYTE ORDER MARK}"],
]

TEXT = st.text(st.characters() | st.just("\ud800"), max_size=8)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | TEXT | st.just(10**400)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(SCALARS, inner, max_size=3),
    max_leaves=5,
)


def _paths(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key)
            yield from _paths(value[key], (*path, key))


def _assert_job_or_refusal(parse, given_input):
    try:
        spec = parse(given_input)
    except BadJobError as error:
        message = error.message
    else:
        assert parse_spec(json.loads(json.dumps(spec.document(), allow_nan=False))) == spec
        return
    assert 0 < len(message.encode()) < 2000


@QUICK
@given(st.binary(max_size=40) | st.lists(st.sampled_from(YAML_PIECES)).map("".join).map(str.encode))
def test_any_text_is_a_job_or_is_refused(text):
    _assert_job_or_refusal(parse_job_text, text)


@QUICK
@given(st.sampled_from(list(_paths(VALID))), VALUES)
@example(("steps", 5), {"\ud800": None})
@example(("streams", "all", "compression"), "\ud800")
def test_any_value_at_any_place_is_a_job_or_is_refused(path, value):
    document = parent = copy.deepcopy(VALID)
    for key in path[:-1]:
        parent = parent[key]
    parent[path[-1]] = value
    _assert_job_or_refusal(parse_spec, document)
