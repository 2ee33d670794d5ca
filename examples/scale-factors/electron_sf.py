"""Keeps events with a tight electron, and weights them by correctionlib's scale factors."""

import awkward as ak
import correctionlib

from hepherd.processor import Events, Result, Setup

TIGHT = 4


class Processor:
    def __init__(self, setup: Setup) -> None:
        # Loaded once, before the fork: all workers share it.
        corrections = correctionlib.CorrectionSet.from_file(setup.file("corrections"))
        name = setup.parameter("correction", str)
        if name not in list(corrections):
            setup.refuse_parameter("correction", f"the file has only {', '.join(corrections)}.")
        self.correction = corrections[name]
        self.min_pt = setup.parameter("min_pt", 20.0)

        setup.reads("Electron_pt", "Electron_eta", "Electron_deltaEtaSC", "Electron_cutBased")
        setup.writes("Electron_sf", "float32[nElectron]")
        setup.writes("sf_weight", "float64")
        setup.fills("electron_pt", 40, 0, 200)

    def process(self, events: Events) -> Result:
        electrons = events.Electron
        cluster_eta = electrons.eta + electrons.deltaEtaSC
        sf = ak.Array(self.correction.evaluate(cluster_eta, electrons.pt))
        tight = (electrons.cutBased >= TIGHT) & (electrons.pt > self.min_pt)
        weight = ak.prod(sf[tight], axis=1)
        events.fill("electron_pt", electrons.pt[tight], weight)
        return {"Electron_sf": sf, "sf_weight": weight}, ak.any(tight, axis=1)
