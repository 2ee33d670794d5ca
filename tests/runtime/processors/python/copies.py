"""Writes a copy of every column, from arrays that it checks again in the next call."""

import awkward as ak

TYPES = {"O": "bool", "B": "int8", "b": "uint8", "S": "int16", "s": "uint16", "I": "int32"}
TYPES |= {"i": "uint32", "L": "int64", "l": "uint64", "F": "float32", "D": "float64"}


def raw(array):
    return ak.ravel(array).to_numpy().tobytes()


class Processor:
    def __init__(self, setup):
        self.names = [name for name in setup.columns if name[-2:-1] == "_" and name[-1] in TYPES]
        self.earlier = []
        setup.reads(*self.names)
        setup.keeps_all()
        for name in self.names:
            setup.writes(f"copy_{name}", TYPES[name[-1]] + ("" if "scalar" in name else "[]"))

    def process(self, events):
        arrays = {f"copy_{name}": events[name] for name in self.names}
        assert all(raw(array) == before for array, before in self.earlier)
        print("arrays from an earlier call:", len(self.earlier))
        self.earlier = [(array, raw(array)) for array in arrays.values()]
        for name in self.names:
            assert ak.ravel(events[name]).to_numpy().dtype == TYPES[name[-1]]
        return arrays
