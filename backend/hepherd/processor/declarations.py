"""What a processor's constructor declared, by name."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np


class Declared(NamedTuple):
    token: int
    dtype: np.dtype[Any]
    is_array: bool = False


@dataclass
class Declarations:
    inputs: dict[str, Declared] = field(default_factory=dict)
    outputs: dict[str, Declared] = field(default_factory=dict)
    conditions: dict[str, Declared] = field(default_factory=dict)
    histograms: dict[str, int] = field(default_factory=dict)
    draws: int | None = None
