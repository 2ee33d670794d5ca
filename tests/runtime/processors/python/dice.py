"""Draws in every way, and writes each event's numbers in the order drawn."""

import awkward as ak


class Processor:
    def __init__(self, setup):
        setup.reads("x", "flag", "nMuon", "Jet_pt")
        setup.writes("drawn", "float64[]")
        setup.writes("bits", "uint64")
        setup.draws()

    def process(self, events):
        random = events.random
        drawn = [
            random.uniform()[:, None],
            random.normal(events.x, 3)[:, None],
            random.uniform(-1, events.x, counts=events.nMuon),
            events.random.normal(5, events.Jet_pt),
            random.normal(counts=events.flag),
            random.uniform(counts=2),
        ]
        return {"drawn": ak.concatenate(drawn, axis=1), "bits": random.bits()}
