"""A file list that means the same wherever it lies."""

import glob
import os
import re
from pathlib import Path

from hepherd.domain.file_list import MAX_LIST_BYTES, parse_file_list
from hepherd.inputs import inside_file
from hepherd.paths import anchor_pattern, check_file


def absolute_lines(path: Path, place: str) -> list[str]:
    """Each path or glob keeps the number of its line, for messages. Other lines are empty."""
    check_file(path, place)
    with path.open("rb") as file, inside_file(str(path), place):
        patterns = parse_file_list(file.read(MAX_LIST_BYTES + 1))
    lines = [""] * max(patterns)
    for number, pattern in patterns.items():
        lines[number - 1] = _absolute(pattern, path.parent)
    return lines


def _absolute(pattern: str, folder: Path) -> str:
    line = anchor_pattern(pattern, folder)
    if not re.search(r"\s#", line):
        return line
    # The folder's name would start a comment. In a glob, `[#]` is a plain `#`.
    is_glob = glob.has_magic(pattern) and not os.path.lexists(line)
    return re.sub(r"(?<=\s)#", "[#]", line if is_glob else glob.escape(line))
