"""Reads a CMS golden JSON: `{"run": [[first, last], ...], ...}`, both ends included."""

import json
import re
import reprlib
from collections.abc import Iterator
from typing import NamedTuple

from hepherd.domain.errors import BadJobError
from hepherd.domain.quantities import parse_count

MAX_MASK_BYTES = 16_000_000
_MAX_NUMBER = 2**32 - 1
_EXAMPLE = '{"315257": [[1, 88], [91, 92]]}'


class LumiRange(NamedTuple):
    run: int
    first: int
    last: int


def parse_lumi_mask(text: bytes) -> list[LumiRange]:
    """Sorted, with ranges that overlap or touch made one."""
    merged: list[LumiRange] = []
    for lumis in sorted(_ranges(text)):
        if merged and merged[-1].run == lumis.run and lumis.first <= merged[-1].last + 1:
            merged[-1] = merged[-1]._replace(last=max(merged[-1].last, lumis.last))
        else:
            merged.append(lumis)
    return merged


def _ranges(text: bytes) -> Iterator[LumiRange]:
    seen: set[int] = set()
    for key, pairs in _members(text):
        if not re.fullmatch("[0-9]{1,10}", key.strip()) or int(key) > _MAX_NUMBER:
            problem = f"expected a run number as the key, as in {_EXAMPLE}; got {key[:40]!a}."
            raise BadJobError("bad_value", problem)
        run = int(key)
        if run in seen:
            problem = "this run is there twice: put its ranges in one list."
            raise BadJobError("duplicate_key", problem, f"run {run}")
        seen.add(run)
        if not isinstance(pairs, list):
            problem = f"expected a list of ranges, as in {_EXAMPLE}."
            raise BadJobError("bad_value", problem, f"run {run}")
        for number, pair in enumerate(pairs, start=1):
            yield _range(run, pair, f"run {run}, range {number}")


def _members(text: bytes) -> tuple[tuple[str, object], ...]:
    """The outer object's keys and values, repeated keys included."""
    if len(text) > MAX_MASK_BYTES:
        raise BadJobError("too_large", f"a mask may hold at most {MAX_MASK_BYTES // 10**6} MB.")
    try:
        document = json.loads(text, object_pairs_hook=tuple)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise BadJobError("bad_syntax", f"not valid JSON: {error.msg}.", place) from None
    except UnicodeDecodeError:
        raise BadJobError("bad_syntax", "not UTF-8 text: expected a golden JSON.") from None
    except (ValueError, RecursionError):  # a 5,000-digit number; endless brackets
        document = None
    if not isinstance(document, tuple):
        raise BadJobError("bad_value", f"expected runs with their lumi ranges, as in {_EXAMPLE}.")
    return document


def _range(run: int, pair: object, place: str) -> LumiRange:
    try:
        first, last = map(_lumi, pair if isinstance(pair, list) else [])
    except ValueError:
        problem = f"expected [first, last], two lumi numbers; got {reprlib.repr(pair)[:60]}."
        raise BadJobError("bad_value", problem, place) from None
    if first > last:
        problem = f"[{first}, {last}] runs backwards: write [first, last]."
        raise BadJobError("bad_value", problem, place)
    return LumiRange(run, first, last)


def _lumi(value: object) -> int:
    if not 0 <= (lumi := parse_count(value)) <= _MAX_NUMBER:
        raise ValueError("out of range")
    return lumi
