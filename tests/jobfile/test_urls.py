"""URLs in a job, and the credentials of whoever runs it."""

import json
import os
from itertools import pairwise

import pytest

from hepherd.domain.errors import BadJobError
from hepherd.domain.urls import breadth, check_url, host_patterns
from hepherd.domain.validation import parse_spec
from hepherd.inputs import resolve_inputs
from hepherd.jobfile import anchor_paths
from hepherd.own_credentials import find_token
from hepherd.runtime.protocol import request_of


def job(*steps, **source):
    return parse_spec({"input": source, "steps": list(steps), "streams": {"all": {}}})


def test_the_runtime_is_told_no_secret_and_the_fetcher_every_url(tmp_path):
    files = ["DAVS://Host/a b.root?id=hush1", "davs://Host/a?id=hush1", "davs://Host/a?id=hush2"]
    friend = "xroots://ada:hush@[::1]:2//f.root"
    spec = anchor_paths(job(files=[*files, files[1]], friends=[{"files": [friend]}]), tmp_path)
    inputs = resolve_inputs(spec)
    assert [inputs.urls[name] for name in (*inputs.files, *inputs.friend_files[0])] == [
        "https://host/a%20b.root?id=hush1",
        "https://host/a?id=hush1",
        "https://host/a?id=hush2",
        "https://host/a?id=hush1",
        "roots://ada:hush@[::1]:2//f.root",
    ]
    assert "hush" not in json.dumps(request_of(spec, inputs)) + repr(inputs)


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("s3://bucket/a.root", "give a path, or a root, roots, http or https URL"),
        ("root:///store/a.root", "no valid host"),
        ("root://a,b//a.root", "no valid host"),
        ("http://host:65536/a", "no valid host"),
        ("http://host/a\r\nX: y", "a character that no URL has"),
        ("root://host//store/*.root", "is a glob"),
        ("https://host/a.root#Events", "input.tree"),
    ],
)
def test_a_bad_url_is_refused_at_its_place_without_its_secret(url, words):
    with pytest.raises(BadJobError) as caught:
        resolve_inputs(job(files=["http://host/good", f"{url}?authz=hush"]))
    assert (caught.value.code, caught.value.place) == ("bad_path", "input.files[1]")
    assert words in caught.value.message
    assert "hush" not in caught.value.message


def test_only_event_files_can_be_remote():
    with pytest.raises(BadJobError, match=r"^steps\[0\].lumi_mask: 'http://h/m\?...' is a URL"):
        resolve_inputs(job({"lumi_mask": "http://h/m?hush"}, events=1))


@pytest.mark.parametrize(
    ("server", "is_allowed"),
    [
        ("https://A.example.org", True),
        ("root://a.b.example.org:7", True),
        ("root://site.test", True),
        ("https://site.test", False),
        ("https://example.org", False),
        ("https://notexample.org", False),
        ("https://a.example.org.other.test", False),
        ("https://a.example.org@other.test", False),
    ],
)
def test_a_pattern_allows_its_hosts_and_no_lookalike(server, is_allowed):
    patterns = host_patterns(["*.Example.org", "site.test:1094"], "")
    try:
        check_url(f"{server}/a.root", "", patterns)
    except BadJobError as error:
        assert (error.code, is_allowed) == ("host_not_allowed", False)  # noqa: PT017
    else:
        assert is_allowed


def test_the_narrowest_pattern_comes_first():
    patterns = ["a.b.org:1", "a.b.org", "*.b.org:1", "*.b.org", "*.org", "*"]
    assert all(breadth(one) < breadth(other) for one, other in pairwise(patterns))


def test_a_token_is_looked_for_in_the_order_that_wlcg_gives(tmp_path, monkeypatch):
    named, usual = tmp_path / "named", tmp_path / f"bt_u{os.geteuid()}"
    for file in (named, usual):
        file.write_text("token\n")
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    monkeypatch.setenv("BEARER_TOKEN_FILE", str(named))
    monkeypatch.setenv("BEARER_TOKEN", " given\n")
    assert find_token() == "given"
    monkeypatch.setenv("BEARER_TOKEN", " ")
    assert find_token() == named
    named.write_text("\n")
    assert find_token() == usual
