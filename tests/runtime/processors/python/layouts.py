"""Returns `x` and `Jet_pt` unchanged in value, in many layouts; keeps the events with `flag`."""

import awkward as ak
import numpy as np


def backwards(array):
    return array[np.arange(len(array))[::-1]]


NUMBERS = {
    "numpy": lambda e: e.x.to_numpy(),
    "strided": lambda e: np.repeat(e.x.to_numpy(), 2)[::2],
    "big_endian": lambda e: e.x.to_numpy().astype(">f8"),
    "list": lambda e: e.x.tolist(),
    "indexed": lambda e: backwards(backwards(ak.zip({"x": e.x}))).x,
    "masked": lambda e: e.x.mask[e.flag],
    "numpy_masked": lambda e: np.ma.array(e.x.to_numpy(), mask=~e.flag.to_numpy()),
    "kept": lambda e: e.x[e.flag],
}
ARRAYS = {
    "lists": lambda e: e.Jet_pt.tolist(),
    "reordered": lambda e: backwards(backwards(e.Jet_pt)),
    "sliced": lambda e: ak.concatenate([[[1.0, 2.0]], e.Jet_pt, [[3.0]]])[1:-1],
    "inner_sliced": lambda e: ak.concatenate([e.x[:, None], e.Jet_pt], axis=1)[:, 1:],
    "inner_option": lambda e: ak.pad_none(e.Jet_pt, 0),
    "masked_rows": lambda e: e.Jet_pt.mask[e.flag],
    "kept_rows": lambda e: e.Jet_pt[e.flag],
    "kept_lists": lambda e: e.Jet_pt[e.flag].tolist(),
}
OTHERS = {
    ("matrix", "int8[]"): lambda e: np.asfortranarray(np.tile([-128.0, 127.0], (len(e), 1))),
    ("empty", "int32[]"): lambda e: [[]] * len(e),
    ("whole", "uint8"): lambda e: np.where(e.flag, 255, np.nan),
    ("truth", "bool"): lambda e: e.id % 2,
}
ALL = (
    {(name, "float32"): make for name, make in NUMBERS.items()}
    | {(name, "float32[nJet]"): make for name, make in ARRAYS.items()}
    | OTHERS
)


class Processor:
    def __init__(self, setup):
        setup.reads("id", "x", "flag", "Jet_pt")
        for name, kind in ALL:
            setup.writes(name, kind)

    def process(self, events):
        columns = {name: make(events) for (name, _), make in ALL.items()}
        return columns, backwards(backwards(events.flag.mask[events.id >= 0]))
