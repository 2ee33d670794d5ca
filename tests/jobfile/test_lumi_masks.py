"""A golden JSON means the same however it was saved, and a bad one is refused at its place."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hepherd.domain.errors import BadJobError
from hepherd.domain.lumi_mask import MAX_MASK_BYTES, parse_lumi_mask
from hepherd.inputs import resolve_inputs
from hepherd.jobfile import load_job

CLEAN = '{"9": [[1, 5], [7, 7]],\n "10": [[2, 3]]}\n'
SAVED = {
    "clean": CLEAN.encode(),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "CRLF and blank lines": CLEAN.replace("\n", "\r\n\r\n").encode(),
    "numbers spelled otherwise": b'{"9": [[1.0, 5.0], ["7", "7"]], "10": [[2, 3]]}',
    "unsorted": b'{"10": [[2, 3]], "8": [], "9": [[7, 7], [1, 5]]}',
    "overlapping": b'{"9": [[1, 4], [2, 3], [5, 5], [7, 7], [7, 7]], "10": [[2, 3]]}',
}
RANGES = st.lists(st.lists(st.integers(0, 20), min_size=2, max_size=2).map(sorted))


def _masks(folder, text):
    (folder / "année 18.json").write_bytes(text)
    job = "input: {events: 1}\nsteps: [filter: a, lumi_mask: année 18.json]\nstreams: {all: }"
    (folder / "job.yaml").write_text(job)
    return resolve_inputs(load_job(folder / "job.yaml")).lumi_masks


@pytest.mark.parametrize("way", SAVED)
def test_the_way_a_mask_was_saved_does_not_change_its_lumis(tmp_path, way):
    assert _masks(tmp_path, SAVED[way]) == {1: [(9, 1, 5), (9, 7, 7), (10, 2, 3)]}


@settings(max_examples=100, derandomize=True, database=None, deadline=None)
@given(st.dictionaries(st.integers(1, 3), RANGES))
def test_merging_keeps_each_lumi_once_and_in_order(mask):
    def lumis(ranges):
        return [(run, lumi) for run, first, last in ranges for lumi in range(first, last + 1)]

    written = lumis((run, *pair) for run, pairs in mask.items() for pair in pairs)
    assert lumis(parse_lumi_mask(json.dumps(mask).encode())) == sorted(set(written))


@pytest.mark.parametrize(
    ("text", "code", "said"),
    [
        (b'{"1": [[1, 2]], "01": [[4, 5]]}', "duplicate_key", "run 1: this run is there twice"),
        (b'{"1": [[1, 2], [9, 3]]}', "bad_value", "run 1, range 2: [9, 3] runs backwards"),
        (b'{"1": [1, 2]}', "bad_value", "run 1, range 1: expected [first, last]"),
        (b'{"1": [[1, 2.5]]}', "bad_value", "got [1, 2.5]"),
        (b'{"1": [[true, 2]]}', "bad_value", "run 1, range 1"),
        (b'{"1": [[1, 4294967296]]}', "bad_value", "run 1, range 1"),
        (b'{"1": {"1": 2}}', "bad_value", "run 1: expected a list of ranges"),
        (b'{"runs": []}', "bad_value", "expected a run number"),
        (b"[[1, 2]]", "bad_value", "expected runs"),
        (b"[" * 100_000, "bad_value", "expected runs"),
        (b'{"1": [[1, 2]],\n"2": [[1', "bad_syntax", "line 2, column 9"),
        (b"", "bad_syntax", "not valid JSON"),
        (b"root\0\0\xf7", "bad_syntax", "not UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_mask_is_refused_at_its_place(tmp_path, text, code, said):
    with pytest.raises(BadJobError) as caught:
        _masks(tmp_path, text)
    assert caught.value.code == code
    assert caught.value.message.startswith(f"steps[1].lumi_mask: '{tmp_path}/année 18.json'")
    assert said in caught.value.message


def test_size_is_limited(tmp_path):
    with pytest.raises(BadJobError, match="at most 16 MB"):
        _masks(tmp_path, b"{}".ljust(MAX_MASK_BYTES + 1))
