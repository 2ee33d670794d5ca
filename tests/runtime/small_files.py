"""Writes small input files with uproot."""

from pathlib import Path
from typing import Any

import awkward as ak
import uproot


def write_file(path: Path, **objects: Any) -> Path:
    """A dict of columns becomes a tree; anything else is stored as uproot sees fit."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with uproot.recreate(path) as file:
        for name, item in objects.items():
            if isinstance(item, dict):
                columns = {column: ak.Array(values) for column, values in item.items()}
                tree = file.mktree(name, {key: c.type.content for key, c in columns.items()})
                if any(map(len, columns.values())):
                    tree.extend(columns)
            else:
                file[name] = item
    return path
