"""Looks up conditions: `raw` as float32 bytes, and `text` through a decoder that logs its calls."""

import numpy as np


class Processor:
    def __init__(self, setup):
        self.hoards = setup.parameter("hoards", False)
        setup.needs("raw", "float32")
        setup.needs("text", "int16", decode=self.decode)
        setup.writes("gain", "float32")
        setup.writes("offset", "int16")

    def decode(self, path):
        with open(f"{path}.calls", "a") as calls:  # noqa: PTH123
            calls.write("call\n")
        return np.loadtxt(path)

    def process(self, events):
        raw = events.payload("raw")
        assert not raw.flags.writeable
        cycle = [raw[1:]]
        cycle.append(cycle)
        if self.hoards:
            self.kept = raw[1:]
        channel = events.entries % 3
        return {"gain": raw[channel], "offset": events.payload("text")[channel]}
