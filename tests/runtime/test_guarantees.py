"""`docs/guarantees.md` cites only tests and benchmark rows that exist."""

import re
from pathlib import Path

from benchmarks.overheads import OVERHEADS

PROJECT = Path(__file__).resolve().parents[2]
PAGE = (PROJECT / "docs" / "guarantees.md").read_text()
TEST = re.compile(r"`(\w+\.(?:py|cpp))::(\w+)`")
BENCH = re.compile(r"bench `([\w-]+)`")


def _exists(file, name):
    python = file.endswith(".py")
    path = PROJECT / ("tests/runtime" if python else "worker-runtime/tests") / file
    definition = rf"^def {name}\(" if python else rf"^TEST(_F)?\(\w+,\s+{name}\)"
    return path.exists() and re.search(definition, path.read_text(), re.MULTILINE)


def test_everything_cited_exists():
    tests = TEST.findall(PAGE)
    assert len(tests) == PAGE.count("::")
    assert [test for test in tests if not _exists(*test)] == []
    assert set(BENCH.findall(PAGE)) == set(OVERHEADS)


def test_every_promise_cites_something():
    rows = [line for line in PAGE.splitlines() if re.match(r"\| (?!Promise )", line)]
    assert rows
    assert [row for row in rows if not (TEST.search(row) or BENCH.search(row))] == []
