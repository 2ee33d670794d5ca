"""Reads a file list: one path or glob a line, with `#` comments."""

import io
import re

from hepherd.domain.errors import BadJobError
from hepherd.domain.job import MAX_INPUT_FILES

MAX_LIST_BYTES = 256_000_000

_COMMENT = re.compile(r"(?<!\S)#")
# As a spreadsheet, a Python list or CMSSW has a path.
_QUOTED = re.compile(r"""^(["'])(.*)\1,?$""")
_FILE_SCHEME = re.compile(r"^file:(?://)?(?=/)")
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")


def parse_file_list(text: bytes) -> dict[int, str]:
    """The paths and globs, by the number of their line."""
    if len(text) > MAX_LIST_BYTES:
        problem = f"a file list may hold at most {MAX_LIST_BYTES // 10**6} MB: name files by globs."
        raise BadJobError("too_large", problem)
    patterns: dict[int, str] = {}
    lines = io.TextIOWrapper(io.BytesIO(text), "utf-8-sig", "surrogateescape")
    for number, line in enumerate(lines, start=1):
        pattern = (_COMMENT.split(line, maxsplit=1)[0] if "#" in line else line).strip()
        pattern = _FILE_SCHEME.sub("", _QUOTED.sub(r"\2", pattern))
        if not pattern:
            continue
        if _NOT_TEXT.search(pattern):
            problem = "not UTF-8 text: save the list as UTF-8, with one path a line."
            raise BadJobError("bad_syntax", problem, f"line {number}")
        if len(patterns) == MAX_INPUT_FILES:
            problem = "a job may read at most a million files."
            raise BadJobError("too_large", problem, f"line {number}")
        patterns[number] = pattern
    if not patterns:
        raise BadJobError("no_match", "the list names no file: write one path a line.")
    return patterns
