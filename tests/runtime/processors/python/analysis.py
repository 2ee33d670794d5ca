"""Uses most of the interface on the sample file."""

import awkward as ak
import numpy as np


class Processor:
    def __init__(self, setup):
        self.min_pt = setup.parameter("min_pt", 20)
        setup.reads("x", "nMuon", "Jet_*", "Muon_pt")
        setup.writes("ht", "float64")
        setup.writes("entry", "uint64")
        setup.writes("Jet_central", "bool[nJet]")
        setup.writes("Hard_pt", "float32[nHard]")
        setup.writes("Hard_eta", "float32[nHard]")
        setup.writes("smeared", "float64[]")
        setup.writes("Muon_pt", "float64[]")
        setup.fills("jet_pt", 10, 0, 100)
        setup.fills("x", [0, 0.25, 1])
        setup.draws()

    def process(self, events):
        jets = events.Jet
        hard = jets[jets.pt > self.min_pt]
        events.fill("jet_pt", jets.pt, events.nMuon)
        events.fill("x", events["x"], 0.5)
        columns = {
            "ht": ak.sum(ak.values_astype(hard.pt, np.float64), axis=1),
            "entry": events.entries,
            "Jet_central": abs(jets.eta) < 1,
            "Hard_pt": hard.pt,
            "Hard_eta": hard.eta,
            "smeared": events.random.normal(events.Muon_pt, 1),
            "Muon_pt": 2 * events.Muon_pt,
        }
        return columns, ak.num(hard) >= 2
