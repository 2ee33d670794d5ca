"""A job file means the same however an editor saved it, and bad text is refused by line."""

import codecs
import json

import pytest

from hepherd.domain.errors import BadJobError
from hepherd.domain.job_text import MAX_DEPTH, MAX_JOB_FILE_BYTES, parse_document, parse_job_text

CLEAN = """\
name: café \N{MATHEMATICAL ITALIC SMALL MU}
input:
  events: 10
steps:
  - filter: |
      int n = 1;
      return n;
streams:
  all:
"""
DOCUMENT = {
    "name": "café \N{MATHEMATICAL ITALIC SMALL MU}",
    "input": {"events": 10},
    "steps": [{"filter": "int n = 1;\nreturn n;\n"}],
    "streams": {"all": {}},
}
SAVED = {
    "BOM": codecs.BOM_UTF8 + CLEAN.encode(),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "UTF-16 LE": codecs.BOM_UTF16_LE + CLEAN.replace("\n", "\r\n").encode("utf-16-le"),
    "UTF-16 BE": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "comments and markers": f"# a job\n\n---\n{CLEAN}\n...\n".encode(),
    "no last newline": CLEAN.rstrip().encode(),
    "JSON": json.dumps(DOCUMENT, ensure_ascii=False).encode(),
    "JSON with escapes": json.dumps(DOCUMENT).encode(),
    "JSON without spaces": json.dumps(DOCUMENT, separators=(",", ":")).encode(),
    "JSON with tabs": json.dumps(DOCUMENT, indent="\t", separators=(",", ":\t")).encode(),
    "JSON with BOM": codecs.BOM_UTF8 + json.dumps(DOCUMENT, indent=2).encode(),
}


def _refusal(text):
    with pytest.raises(BadJobError) as caught:
        parse_job_text(text)
    return caught.value


@pytest.mark.parametrize("way", SAVED)
def test_the_way_a_file_was_saved_does_not_change_the_job(way):
    assert parse_job_text(SAVED[way]) == parse_job_text(CLEAN.encode())


@pytest.mark.parametrize("word", ["no", "on", "2024-05-01", "1:30", "="])
def test_words_that_old_yaml_took_for_other_types_stay_text(word):
    assert parse_document(f"name: {word}".encode()) == {"name": word}


def test_arguments_and_names_stay_as_they_are_written():
    text = b"""
name: 007
command: [reco, 1.10, 0x1F, 1e3, True]
env: {VERSION: 3.10}
software: 2.0
resources: {cores: 0x2, node_labels: {rack: 01}}
"""
    job = parse_job_text(text)
    assert (job.name, job.software, job.env) == ("007", "2.0", {"VERSION": "3.10"})
    assert job.command == ["reco", "1.10", "0x1F", "1e3", "True"]
    assert (job.resources.cores, job.resources.node_labels) == (2, {"rack": "01"})


def test_anchors_let_streams_share_settings():
    text = b"input: {events: 1}\nstreams:\n  a: &a {keep: [x]}\n  b: {<<: *a, filter: y}"
    stream = parse_job_text(text).streams["b"]
    assert (stream.keep, stream.filter) == (["x"], "y")


@pytest.mark.parametrize(
    ("text", "code", "place", "said"),
    [
        (b"seed: 1\nname: a\nseed: 2", "duplicate_key", "line 3", "seed"),
        (b'{"input": {"events": 1,\n"events": 2}}', "duplicate_key", "line 2", "events"),
        (b"input:\n\tevents: 1", "bad_syntax", "line 2", "spaces, not tabs"),
        (b"steps:\n  - filter: a ? b : c", "bad_syntax", "line 2", "in quotes"),
        (b"steps:\n  - filter: !flag", "bad_syntax", "line 2", "in quotes"),
        (b"steps:\n  - filter: ! flag", "bad_syntax", "line 2", "in quotes"),
        (b"input:\n  files: [*.root]", "bad_syntax", "line 2", "in quotes"),
        (b"seed: !!python/name:os.getcwd", "bad_syntax", "line 1", "tag"),
        (b"seed: 1\n---\nseed: 2", "bad_syntax", "line 2", "document"),
        (b"%YAML 1.3\n---\nseed: 1", "bad_syntax", "", "not valid YAML"),
        (b'name: "\\UFFFFFFFF"', "bad_syntax", "", "not valid YAML"),
        ("name: café".encode("latin-1"), "bad_syntax", "", "save it as UTF-8"),
        (b"root\0\0\xf7", "bad_syntax", "", "not UTF-8"),
        (b"streams: {2018: {}, '2018': {}}", "duplicate_key", "line 1", "2018"),
        (b"input: {events: 1}\nstreams: {007: {keep: 5}}", "bad_value", "streams.007.keep", "list"),
        (b"", "missing_key", "input", "needs a value"),
        (b"- filter: a", "bad_value", "", "expected a mapping"),
    ],
)
def test_bad_text_is_refused_with_what_to_do(text, code, place, said):
    error = _refusal(text)
    assert (error.code, error.place) == (code, place)
    assert said in error.problem


def test_size_is_limited():
    assert _refusal(b"#" * (MAX_JOB_FILE_BYTES + 1)).code == "too_large"


def test_depth_is_limited():
    assert str(parse_document(b"[" * MAX_DEPTH + b"]" * MAX_DEPTH)).count("[") == MAX_DEPTH
    assert _refusal(b"[" * (MAX_DEPTH + 1) + b"]" * (MAX_DEPTH + 1)).code == "too_deep"


def test_aliases_cannot_grow_without_bound():
    levels = [f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 10)}]" for n in range(9)]
    assert _refusal("\n".join(["a0: &a0 [x]", *levels]).encode()).code == "too_large"
    assert _refusal(b"steps: &loop [*loop]").code == "too_large"
