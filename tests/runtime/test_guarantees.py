"""`docs/guarantees.md` cites only tests and benchmark rows that exist."""

import re
from pathlib import Path

from benchmarks.overheads import OVERHEADS
from benchmarks.studies import STUDIES

PROJECT = Path(__file__).resolve().parents[2]
PAGE = (PROJECT / "docs" / "guarantees.md").read_text()
TEST = re.compile(r"`(\w+\.(?:py|cpp))::(\w+)`")
BENCH = re.compile(r"bench `([\w-]+)`")


def _exists(file, name):
    python = file.endswith(".py")
    paths = PROJECT.glob(f"tests/*/{file}" if python else f"worker-runtime/tests/{file}")
    definition = rf"^def {name}\(" if python else rf"^TEST(_F)?\(\w+,\s+{name}\)"
    return any(re.search(definition, path.read_text(), re.MULTILINE) for path in paths)


def test_everything_cited_exists():
    tests = TEST.findall(PAGE)
    assert len(tests) == PAGE.count("::")
    assert [test for test in tests if not _exists(*test)] == []
    assert set(OVERHEADS) <= set(BENCH.findall(PAGE)) <= {*OVERHEADS, *STUDIES}


def test_every_promise_cites_something():
    rows = [line for line in PAGE.splitlines() if re.match(r"\| (?!Promise )", line)]
    assert rows
    assert [row for row in rows if not (TEST.search(row) or BENCH.search(row))] == []
