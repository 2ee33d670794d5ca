"""Entry `SPACING * (i + 1)` makes the i-th mistake, in any group that holds it."""

import random
import sys

import awkward as ak
import numpy as np

SPACING = 3


def good(events, **changes):
    return {"n": np.zeros(len(events)), "a": events.three} | changes


def full(events, value):
    return np.array([value] * len(events))


def recurse(depth):
    return recurse_too(depth - 1) if depth else 1 / 0


def recurse_too(depth):
    return recurse(depth)


def chained(events):
    try:
        events["absent"]
    except KeyError as error:
        raise ValueError("größe " * 5000 + "the end") from error


def stale(processor):
    return processor.setup.keeps_all()


MISTAKES = {
    "too_long": lambda p, e: good(e, n=np.zeros(len(e) + 1)),
    "one_number": lambda p, e: good(e, n=ak.sum(e.three)),
    "missing": lambda p, e: {"n": np.zeros(len(e))},
    "nothing": lambda p, e: None,
    "undeclared": lambda p, e: good(e, extra=np.zeros(len(e))),
    "jagged": lambda p, e: good(e, n=e.three),
    "flat": lambda p, e: good(e, a=np.zeros(len(e))),
    "deep": lambda p, e: good(e, a=np.zeros((len(e), 3, 2))),
    "counter": lambda p, e: good(e, a=e.three[:, 1:]),
    "none": lambda p, e: good(e, n=ak.firsts(e.three[:, 3:])),
    "inner_none": lambda p, e: good(e, a=e.three.mask[e.three > 1]),
    "fraction": lambda p, e: good(e, n=full(e, 0.5)),
    "nan": lambda p, e: good(e, n=full(e, np.nan)),
    "overflow": lambda p, e: good(e, n=full(e, 2.0**63)),
    "unsigned": lambda p, e: good(e, n=full(e, 2**63)),
    "text": lambda p, e: good(e, n=["a"] * len(e)),
    "records": lambda p, e: good(e, n=ak.zip({"pt": e.entries})),
    "no_array": lambda p, e: good(e, n=None),
    "mask_type": lambda p, e: (good(e), full(e, 1)),
    "mask_jagged": lambda p, e: (good(e), e.three > 1),
    "mask_none": lambda p, e: (good(e), ak.firsts(e.three[:, 3:]) > 1),
    "mask_length": lambda p, e: (good(e), [True] * (len(e) + 1)),
    "swapped": lambda p, e: (full(e, True), good(e)),
    "not_read": lambda p, e: e.Muon_pt,
    "weights": lambda p, e: e.fill("h", e.three, e.three[:, 1:]),
    "histogram": lambda p, e: e.fill("other", e.three),
    "counts": lambda p, e: e.random.uniform(counts=-1),
    "stale_setup": lambda p, e: stale(p),
    "numpy_random": lambda p, e: good(e, n=np.random.randint(9, size=len(e))),
    "random": lambda p, e: good(e, n=full(e, random.randrange(9))),
    "own_generator": lambda p, e: good(e, n=p.rng.integers(9, size=len(e))),
    "exit": lambda p, e: sys.exit(3),
    "deep_stack": lambda p, e: recurse(200),
    "chained": lambda p, e: chained(e),
}


class Processor:
    def __init__(self, setup):
        setup.reads("three")
        setup.writes("n", "int64")
        setup.writes("a", "float32[three]")
        setup.fills("h", 1, 0, 1)
        setup.draws()
        self.setup = setup
        self.rng = np.random.default_rng(1)

    def process(self, events):
        for place, mistake in enumerate(MISTAKES.values(), 1):
            if SPACING * place in events.entries:
                return mistake(self, events)
        return good(events)
