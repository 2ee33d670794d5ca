"""Keeps the events whose two hardest muons have opposite charges, and adds their mass."""

import awkward as ak
import numpy as np

from hepherd.processor import Events, Result, Setup


class Processor:
    def __init__(self, setup: Setup) -> None:
        setup.reads("Muon_*")
        setup.writes("mass", "float32")

    def process(self, events: Events) -> Result:
        muons = events.Muon[ak.argsort(events.Muon.pt, axis=1, ascending=False)]
        a, b = muons[:, 0], muons[:, 1]
        mass = np.sqrt(2 * a.pt * b.pt * (np.cosh(a.eta - b.eta) - np.cos(a.phi - b.phi)))
        return {"mass": mass}, a.charge != b.charge
