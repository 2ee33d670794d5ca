"""The comparison that the other tests rest on sees each kind of difference."""

from dataclasses import replace

import numpy as np
import pytest

from runtime.table import Column, Table


def _column(*rows):
    values = np.empty(len(rows), object)
    values[:] = [np.array(row, np.float32) for row in rows]
    return Column("float[]", "title", "n", values)


ORIGINAL = _column([0.0], [np.nan, 2])


@pytest.mark.parametrize(
    "changed",
    [
        {"x": _column([-0.0], [np.nan, 2])},
        {"x": _column([0.0, np.nan], [2])},
        {"x": replace(ORIGINAL, type_name="int32_t[]")},
        {"x": replace(ORIGINAL, title="")},
        {"x": replace(ORIGINAL, counter="m")},
        {"y": ORIGINAL},
    ],
)
def test_a_changed_column_is_noticed(changed):
    original = Table({"x": ORIGINAL})
    assert Table({"x": _column([0.0], [np.nan, 2])}).differences(original) == []
    assert len(Table(changed).differences(original)) == 1
